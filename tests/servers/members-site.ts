// A site with a login and no CORS, whose links are each a kind of download that an extension meets.
import type http from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { KiB, MiB, seededBytes, sha256 } from './files';
import { redirect, startScripted } from './scripted';

const SESSION = 'session=s3cret';

export interface Served {
  bytes: Buffer;
  sha256: string;
  /** Bytes of it that have been sent. */
  sent: number;
}

/** `/KIND/NAME` serves the file `NAME`. Every kind needs the cookie that `/login` sets, and a Referer of this site. */
export async function startMembersSite(host = '127.0.0.1') {
  const files = new Map<string, Served>();
  const uses = new Map<string, number>();
  const open = new Set<http.ServerResponse>();
  const site = {
    /** Bytes a second for each reply. */
    rate: Infinity,
    /** What `/signed/NAME?ticket=` must be. */
    ticket: 'first',
    /** Every connection is dropped unanswered. */
    isDown: false,
    /** What `/chosen/` serves, as an attachment. */
    chosen: '',
    /** The body of `/`. */
    html: '',
    file(name: string, size = 12 * MiB) {
      const bytes = seededBytes(size, name);
      files.set(name, { bytes, sha256: sha256(bytes), sent: 0 });
      return files.get(name)!;
    },
    cut() {
      for (const response of open) response.destroy();
    },
  };

  async function send(
    request: http.IncomingMessage,
    response: http.ServerResponse,
    file: Served,
    ranges = true,
  ) {
    const [, first, last] = (ranges && /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? '')) || [];
    const { length } = file.bytes;
    const [start, end] = [Number(first ?? 0), Math.min(length, last ? Number(last) + 1 : Infinity)];
    if (start >= end) return response.writeHead(416, { 'content-range': `bytes */${length}` }).end();
    if (first) response.setHeader('content-range', `bytes ${start}-${end - 1}/${length}`);
    const head = { 'content-length': end - start, 'content-type': 'application/octet-stream' };
    response.writeHead(first ? 206 : 200, { ...head, etag: `"${file.sha256}"` });
    open.add(response.on('close', () => open.delete(response)));
    for (let at = start; at < end && !response.destroyed;) {
      const part = file.bytes.subarray(at, (at = Math.min(end, at + Math.min(64 * KiB, site.rate))));
      await new Promise((written) => response.write(part, written));
      file.sent += part.length;
      if (site.rate < Infinity && at < end) await delay((1000 * part.length) / site.rate);
    }
    response.end();
  }

  const server = await startScripted(
    (request, response, { pathname, searchParams, origin }) => {
      if (site.isDown) return response.destroy();
      if (pathname === '/logout')
        return response.writeHead(200, { 'set-cookie': 'session=other; Path=/; HttpOnly' }).end();
      if (pathname === '/login') {
        const lasting = 'Path=/; HttpOnly; Max-Age=86400';
        response.setHeader('set-cookie', [
          `${SESSION}; ${lasting}; SameSite=Lax`,
          `strict=1; ${lasting}; SameSite=Strict`,
        ]);
        return redirect(response, '/');
      }
      if (pathname === '/')
        return response
          .writeHead(200, { 'content-type': 'text/html' })
          .end(`<!doctype html><title>Members</title>${site.html}`);
      const [, kind, named = ''] = pathname.split('/');
      const name = kind === 'chosen' ? site.chosen : named;
      if (kind === 'chosen') response.setHeader('cache-control', 'no-store');
      if (kind === 'chosen') response.setHeader('content-disposition', `attachment; filename="${name}"`);
      const file = files.get(name);
      const { cookie, referer } = request.headers;
      if (!file) return response.writeHead(404).end();
      if (kind !== 'open' && (!cookie?.includes(SESSION) || !referer?.startsWith(origin)))
        return response.writeHead(403).end();
      if (kind === 'moved') return redirect(response, `/files/${name}`);
      const used = uses.get(name) ?? 0;
      if (used >= (kind === 'once' ? 1 : Number(searchParams.get('uses') ?? Infinity)))
        return response.writeHead(410).end();
      if (kind === 'signed' && searchParams.get('ticket') !== site.ticket)
        return response.writeHead(403).end();
      uses.set(name, used + 1);
      // Another file of the same length, for whoever asks by GET or asks again.
      const isOther = (kind === 'form' && request.method === 'GET') || (kind === 'changing' && used > 0);
      if (!isOther) return send(request, response, file, kind !== 'no-ranges');
      const etag = kind === 'form' ? file.sha256 : 'other';
      return send(request, response, { bytes: seededBytes(file.bytes.length), sha256: etag, sent: 0 });
    },
    { host },
  );
  return Object.assign(site, server);
}

export type MembersSite = Awaited<ReturnType<typeof startMembersSite>>;

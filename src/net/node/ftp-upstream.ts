import { isUtf8 } from 'node:buffer';
import { Writable } from 'node:stream';
import { FileInfo, FTPError, parseList, type Client } from 'basic-ftp';
import { FOLDER_TYPE, type FolderEntry, type RelayRequest } from '../../model/net/relay';
import { reasonOf, RelayError } from './failure';
import { connect, createClient, demandsTls, type FtpOptions, type Security } from './ftp-session';
import type { Write } from './http-message';
import type { Open, Upstream } from './upstream';

/** Answers for an FTP server as an HTTP server would, so that the app needs no second kind of transfer. */
export function createFtpUpstream(options: FtpOptions): Upstream {
  async function fetchWith(
    security: Security,
    ...[request, open, signal]: Parameters<Upstream>
  ): Promise<void> {
    const url = new URL(request.url);
    // Relative to the login's folder, as RFC 1738 has it; `%2F` starts from the root.
    const path = url.pathname
      .slice(1)
      .replace(/;type=[aid]$/i, '')
      .replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
    const { user, password } = loginOf(request);
    if (/[\r\n\0]/.test(path + user + password)) throw new RelayError('bad-request');

    const client = createClient();
    signal.addEventListener('abort', () => client.close());
    try {
      await connect(client, url, security, options, signal);
      await client.login(user, password);
      await client.useDefaultSettings();
      if (path === '' || path.endsWith('/')) await sendFolder(client, path, open);
      else await sendFile(client, await spellingOf(client, path), request, open);
    } finally {
      client.close();
    }
  }

  return async (request, open, signal) => {
    let opened = false;
    const openOnce: Open = (head) => ((opened = true), open(head));
    const [first, second] = securitiesFor(request);
    try {
      await fetchWith(first, request, openOnce, signal).catch(async (error: unknown) => {
        if (opened || !callsForOther(first, error)) throw error;
        await fetchWith(second, request, openOnce, signal).catch((later: unknown) => {
          throw second === 'plain' && demandsTls(later) ? error : later;
        });
      });
    } catch (error) {
      if (opened || !(error instanceof FTPError)) throw reasonOf(error) ? error : new RelayError('cut');
      open({ status: statusFor(error), headers: {} });
    }
  };
}

/** An `ftps:` link never goes in the clear. For `ftp:`, a password prefers TLS, and a server may demand it. */
function securitiesFor({ url, headers }: RelayRequest): [Security, Security] {
  const { protocol, port } = new URL(url);
  // Where TLS is expected at once, a client that waits for a greeting would wait for ever.
  if (protocol === 'ftps:' || port === '990') return ['implicit', 'explicit'];
  return headers.authorization ? ['explicit', 'plain'] : ['plain', 'explicit'];
}

function callsForOther(tried: Security, error: unknown): boolean {
  if (tried === 'plain') return demandsTls(error);
  if (error instanceof FTPError) return false;
  // Implicit TLS has a port of its own. A certificate shows that it is spoken there.
  return tried === 'implicit'
    ? !reasonOf(error)?.startsWith('certificate')
    : reasonOf(error) !== 'unreachable';
}

function loginOf({ headers }: RelayRequest): { user: string; password: string } {
  const basic = /^basic (.+)$/i.exec(headers.authorization ?? '')?.[1];
  if (!basic) return { user: 'anonymous', password: 'keepbytes@' };
  const [user = '', ...rest] = Buffer.from(basic, 'base64').toString('latin1').split(':');
  return { user, password: rest.join(':') };
}

function statusFor({ code, message }: FTPError): number {
  // Servers also use 530 for "too many users".
  if (code < 500 || (code === 530 && /too many|maximum|limit/i.test(message))) return 503;
  if (code === 530 || code === 532) return 401;
  if (code === 550) return /denied/i.test(message) ? 403 : 404;
  return 400;
}

/** A typed link spells a name in UTF-8, where an old server may hold it in Latin-1. */
async function spellingOf(client: Client, path: string): Promise<string> {
  const latin1 = Buffer.from(path, 'latin1').toString();
  if (latin1 === path || /[^\0-\xff]/.test(latin1)) return path;
  return (await sizeOf(client, path)) === undefined && (await sizeOf(client, latin1)) !== undefined
    ? latin1
    : path;
}

function sizeOf(client: Client, path: string): Promise<number | undefined> {
  return client.size(path).catch(unlessRefused);
}

async function sendFolder(client: Client, path: string, open: Open): Promise<void> {
  if (path) await client.cd(path);
  const entries: FolderEntry[] = [];
  for (const entry of await list(client)) {
    const bytes = Buffer.from(entry.name, 'latin1');
    entries.push({
      name: isUtf8(bytes) ? bytes.toString() : entry.name,
      segment: isUtf8(bytes) ? undefined : escape(entry.name),
      size: entry.size || 0,
      type: await typeOf(client, entry),
    });
  }
  await open({ status: 200, headers: { 'content-type': FOLDER_TYPE } })(Buffer.from(JSON.stringify(entries)));
}

/** LIST has no fixed form. Where a line of it cannot be read, NLST gives the bare names. */
async function list(client: Client): Promise<FileInfo[]> {
  const linesOf = (text: string): string[] => text.split(/\r?\n/).filter(Boolean);
  let isUnderstood = false;
  client.parseList = (text) => {
    try {
      const entries = parseList(text);
      const named = linesOf(text).filter((line) => !/^total\b|\s\.\.?$|type=[cp]dir/i.test(line));
      isUnderstood = entries.length >= named.length;
      return entries;
    } catch {
      return [];
    }
  };
  const entries = await client.list();
  if (isUnderstood) return entries;
  client.availableListCommands = ['NLST'];
  client.parseList = (text) => linesOf(text).map((line) => new FileInfo(line.replace(/^\.\/|\/$/g, '')));
  return client.list();
}

async function typeOf(client: Client, entry: FileInfo): Promise<FolderEntry['type']> {
  if (entry.isSymbolicLink) return 'link';
  if (entry.isFile || entry.isDirectory) return entry.isFile ? 'file' : 'folder';
  const here = await client.pwd();
  if (!(await client.cd(entry.name).catch(unlessRefused))) return 'file';
  await client.cd(here);
  return 'folder';
}

async function sendFile(client: Client, path: string, { slice }: RelayRequest, open: Open): Promise<void> {
  // SIZE, MDTM and REST are extensions. A server without them still gives the whole file.
  const total = await sizeOf(client, path);
  const modified = await client.lastMod(path).catch(unlessRefused);
  const ranged = slice && total !== undefined && (await client.send('REST 0').catch(unlessRefused));
  const start = ranged ? slice.start : 0;
  const end = Math.min(total ?? Infinity, (ranged && slice.end) || Infinity);
  if (ranged && start >= total)
    return void open({ status: 416, headers: { 'content-range': `bytes */${total}` } });

  const name = path.slice(path.lastIndexOf('/') + 1);
  const head = {
    status: ranged ? 206 : 200,
    headers: {
      ...(total !== undefined && { 'content-length': String(end - start) }),
      ...(ranged && { 'content-range': `bytes ${start}-${end - 1}/${total}` }),
      ...(!isUtf8(Buffer.from(name, 'latin1')) && {
        'content-disposition': `inline; filename*=ISO-8859-1''${escape(name)}`,
      }),
      ...(modified && { 'last-modified': modified.toUTCString() }),
    },
  };
  // The head waits for the first byte, because only RETR tells whether the file can be read.
  let body: Write | undefined;
  let left = end - start;
  const sink = new Writable({
    write(bytes: Buffer, _encoding, done) {
      body ??= open(head);
      const wanted = bytes.subarray(0, left);
      left -= wanted.length;
      // FTP has no end of a range: the transfer is broken off there.
      Promise.resolve(body(wanted)).then(() => (left === 0 ? client.close() : done()), done);
    },
  });
  await client.downloadTo(sink, path, start).catch((error: unknown) => {
    if (!body || left > 0) throw error;
  });
  if (!body) open(head);
}

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof FTPError) || error.code < 500) throw error;
}

import { unescape } from 'node:querystring';
import { Writable } from 'node:stream';
import { Client, FTPError, type FileInfo } from 'basic-ftp';
import { FOLDER_TYPE, type FolderEntry, type HostHead, type RelayRequest } from '../model/relay';
import { targetOf, type AllowedHost } from './address-rules';
import { resolveAllowed } from './resolve';
import type { Upstream } from './upstream';

type Open = (head: HostHead) => Writable;

/** Answers for an FTP server as an HTTP server would, so that the app needs no second kind of transfer. */
export function createFtpUpstream(allowed: readonly AllowedHost[]): Upstream {
  return async (request, open, signal) => {
    const url = new URL(request.url);
    // Relative to the login's folder, as RFC 1738 has it; `%2F` starts from the root.
    const path = unescape(url.pathname.slice(1).replace(/;type=[aid]$/i, ''));
    const { user, password } = loginOf(request);
    if (/[\r\n\0]/.test(path + user + password)) throw new Error('An FTP path or login holds a line break');

    // No timeout: the app decides when a host has stalled. Data connections go only to the control's address.
    const client = new Client(0, { allowSeparateTransferHost: false });
    signal.addEventListener('abort', () => client.close());
    let opened = false;
    const openOnce: Open = (head) => ((opened = true), open(head));
    try {
      await connect(client, url, allowed, signal);
      await client.login(user, password);
      await client.useDefaultSettings();
      if (path === '' || path.endsWith('/')) await sendFolder(client, path, openOnce);
      else await sendFile(client, path, request, openOnce);
    } catch (error) {
      if (opened || !(error instanceof FTPError)) throw error;
      open({ status: statusFor(error), headers: {} });
    } finally {
      client.close();
    }
  };
}

async function connect(
  client: Client,
  url: URL,
  allowed: readonly AllowedHost[],
  signal: AbortSignal,
): Promise<void> {
  const target = targetOf(url);
  const addresses = await resolveAllowed(target, allowed);
  for (const [index, { address }] of addresses.entries()) {
    signal.throwIfAborted();
    try {
      return void (await client.connect(address, target.port));
    } catch (error) {
      if (error instanceof FTPError || index === addresses.length - 1) throw error;
    }
  }
}

function loginOf({ headers }: RelayRequest): { user: string; password: string } {
  const basic = /^basic (.+)$/i.exec(headers.authorization ?? '')?.[1];
  if (!basic) return { user: 'anonymous', password: 'keepbytes@' };
  const [user = '', ...rest] = Buffer.from(basic, 'base64').toString().split(':');
  return { user, password: rest.join(':') };
}

function statusFor({ code, message }: FTPError): number {
  // Servers also use 530 for "too many users".
  if (code < 500 || (code === 530 && /too many|maximum|limit/i.test(message))) return 503;
  if (code === 530 || code === 532) return 401;
  if (code === 550) return /denied/i.test(message) ? 403 : 404;
  return 400;
}

async function sendFolder(client: Client, path: string, open: Open): Promise<void> {
  if (path) await client.cd(path);
  const typeOf = (entry: FileInfo): FolderEntry['type'] =>
    entry.isDirectory ? 'folder' : entry.isSymbolicLink ? 'link' : 'file';
  const entries = (await client.list()).map((entry): FolderEntry => ({
    name: entry.name,
    size: entry.size,
    type: typeOf(entry),
  }));
  open({ status: 200, headers: { 'content-type': FOLDER_TYPE } }).write(JSON.stringify(entries));
}

async function sendFile(client: Client, path: string, { slice }: RelayRequest, open: Open): Promise<void> {
  // SIZE, MDTM and REST are extensions. A server without them still gives the whole file.
  const total = await client.size(path).catch(unlessRefused);
  const modified = await client.lastMod(path).catch(unlessRefused);
  const ranged = slice && total !== undefined && (await client.send('REST 0').catch(unlessRefused));
  const start = ranged ? slice.start : 0;
  const end = Math.min(total ?? Infinity, (ranged && slice.end) || Infinity);
  if (ranged && start >= total)
    return void open({ status: 416, headers: { 'content-range': `bytes */${total}` } });

  const head = {
    status: ranged ? 206 : 200,
    headers: {
      ...(total !== undefined && { 'content-length': String(end - start) }),
      ...(ranged && { 'content-range': `bytes ${start}-${end - 1}/${total}` }),
      ...(modified && { 'last-modified': modified.toUTCString() }),
    },
  };
  // The head waits for the first byte, because only RETR tells whether the file can be read.
  let body: Writable | undefined;
  let left = end - start;
  const sink = new Writable({
    write(bytes: Buffer, _encoding, done) {
      body ??= open(head);
      const wanted = bytes.subarray(0, left);
      left -= wanted.length;
      // FTP has no end of a range: the transfer is broken off there.
      body.write(wanted, () => (left === 0 ? client.close() : done()));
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

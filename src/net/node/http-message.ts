// HTTP/1.1 on the wire. Node's parsers refuse replies that browsers read, and hide what follows a body.
import { PassThrough, type Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createBrotliDecompress, createGunzip, createInflate } from 'node:zlib';
import { KiB } from '../../lib/bytes';
import type { HostHead } from '../../model/net/relay';
import { RelayError } from './failure';
import type { SocketReader } from './socket-reader';

/** As in Chromium. */
const MAX_HEAD = 256 * KiB;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** These hold one value. As in a browser, the first of several counts. */
const SINGLE = /^(location|etag|last-modified|date|retry-after|content-(range|disposition))$/;

const DECODERS = new Map<string, () => Transform>([
  ['gzip', createGunzip],
  ['x-gzip', createGunzip],
  ['deflate', createInflate],
  ['br', createBrotliDecompress],
]);
/** As in curl. Each one takes memory, and multiplies what a few bytes can become. */
const MOST_CODINGS = 5;

export interface ReplyHead extends HostHead {
  /** Where the body ends: after so many bytes, at its last chunk, or when the host hangs up. */
  framing: number | 'chunked' | 'close';
  keepsAlive: boolean;
}

export function requestBytes(
  method: string,
  target: string,
  headers: Record<string, string>,
  body = '',
): Buffer {
  const fields = Object.entries(headers);
  if (fields.some(([name, value]) => !TOKEN.test(name) || /[^\t -~\x80-\xff]/.test(value)))
    throw new RelayError('bad-request');
  const lines = [
    `${method} ${target} HTTP/1.1`,
    ...fields.map(([name, value]) => `${capitalised(name)}: ${value}`),
  ];
  return Buffer.concat([Buffer.from(`${lines.join('\r\n')}\r\n\r\n`, 'latin1'), Buffer.from(body)]);
}

/** Small devices compare names letter for letter. */
function capitalised(name: string): string {
  return name.replace(/(?<=^|-)[a-z]/g, (letter) => letter.toUpperCase());
}

/** The final reply's head, past any that are interim. */
export async function readHead(reader: SocketReader, method: string): Promise<ReplyHead> {
  let room = MAX_HEAD;
  function counted(line: string): string {
    if ((room -= line.length + 1) < 0) throw new RelayError('malformed-reply');
    return line;
  }

  await reader.ready();
  const atHand = reader.linesAtHand(room)?.concat('') ?? [];
  for (;;) {
    const statusLine = counted(atHand.shift() ?? (await reader.line(room))).trim();
    if (!statusLine) continue;
    const [, version, code] = /^HTTP\/?([\d.]*)\s+(\d{3})\b/i.exec(statusLine) ?? [];
    if (!code) throw new RelayError('malformed-reply');
    const lines: string[] = [];
    for (let line; (line = counted(atHand.shift() ?? (await reader.line(room))));)
      lines.push(/^[ \t]/.test(line) && lines.length > 0 ? `${lines.pop()} ${line.trim()}` : line);
    const status = Number(code);
    if (status < 200) continue;

    const headers = headersOf(lines);
    const framing = framingOf(headers, method === 'HEAD' || status === 204 || status === 304);
    const { connection = '' } = headers;
    const keepsAlive = version === '1.1' ? !/close/i.test(connection) : /keep-alive/i.test(connection);
    return { status, headers, framing, keepsAlive: keepsAlive && framing !== 'close' };
  }
}

/** A line that is no header is passed over. */
function headersOf(lines: string[]): Record<string, string> {
  const headers = new Map<string, string>();
  for (const line of lines) {
    const colon = line.indexOf(':');
    const name = line.slice(0, Math.max(0, colon)).trim().toLowerCase();
    // Not `trim`, which would take the last byte of a UTF-8 `à` for a no-break space.
    const value = line.slice(colon + 1).replace(/^[ \t]+|(?<![ \t])[ \t]+$/g, '');
    const earlier = headers.get(name);
    if (!TOKEN.test(name) || (earlier !== undefined && SINGLE.test(name))) continue;
    headers.set(
      name,
      earlier === undefined ? value : earlier + (name === 'set-cookie' ? '\n' : ', ') + value,
    );
  }
  return Object.fromEntries(headers);
}

/** Leaves a Content-Length in `headers` only where it is the one length of the body. */
function framingOf(headers: Record<string, string>, bodiless: boolean): ReplyHead['framing'] {
  const isChunked = /\bchunked\b/i.test(headers['transfer-encoding'] ?? '');
  const stated = headers['content-length']?.split(',').map((length) => length.trim()) ?? [];
  const [length, ...others] =
    isChunked || decodersOf(headers).length > 0
      ? []
      : new Set(stated.filter((text) => /^\d+$/.test(text)).map(Number));
  if (others.length > 0) throw new RelayError('two-lengths');
  if (length === undefined) delete headers['content-length'];
  else headers['content-length'] = String(length);
  return bodiless ? 0 : isChunked ? 'chunked' : (length ?? 'close');
}

export type Write = (bytes: Buffer) => Promise<void> | void;

/** A transfer coding belongs to the connection, and is no part of the file. Scripts also name some that are none. */
function decodersOf(headers: Record<string, string>): (() => Transform)[] {
  const codings = headers['transfer-encoding']?.toLowerCase().split(/\s*,\s*/) ?? [];
  if (codings.length > MOST_CODINGS || codings.some((name) => /^((x-)?compress|zstd)$/.test(name)))
    throw new RelayError('malformed-reply');
  return codings.flatMap((name) => DECODERS.get(name) ?? []).reverse();
}

export async function readBody(reader: SocketReader, head: ReplyHead, write: Write): Promise<void> {
  const decoders = head.framing === 0 ? [] : decodersOf(head.headers).map((create) => create());
  const last = decoders.at(-1);
  if (!last) return readFramed(reader, head, write);
  const coded = new PassThrough();
  const feed: Write = (bytes) => new Promise((resolve) => coded.write(bytes, () => resolve()));
  const pass = async (): Promise<void> => {
    for await (const bytes of last) await write(bytes as Buffer);
  };
  try {
    await Promise.all([
      readFramed(reader, head, feed).then(() => coded.end()),
      pipeline([coded, ...decoders]),
      pass(),
    ]);
  } finally {
    coded.destroy();
  }
}

async function readFramed(reader: SocketReader, { framing }: ReplyHead, write: Write): Promise<void> {
  if (framing === 'close') for (let bytes; (bytes = await reader.read());) await write(bytes);
  else if (framing === 'chunked') await readChunks(reader, write);
  else await readExactly(reader, framing, write);
}

async function readExactly(reader: SocketReader, length: number, write: Write): Promise<void> {
  for (let left = length; left > 0;) {
    const bytes = await reader.read(left);
    if (!bytes) throw new RelayError('cut');
    left -= bytes.length;
    await write(bytes);
  }
}

async function readChunks(reader: SocketReader, write: Write): Promise<void> {
  for (;;) {
    const size = /^([\da-f]+)[ \t]*(;|$)/i.exec(await reader.line(MAX_HEAD))?.[1];
    if (!size) throw new RelayError('malformed-reply');
    if (parseInt(size, 16) === 0) break;
    await readExactly(reader, parseInt(size, 16), write);
    if (await reader.line(1)) throw new RelayError('malformed-reply');
  }
  while (await reader.line(MAX_HEAD));
}

import * as v from 'valibot';
import type { Reply } from '../engine/ports';
import { readUpTo, refusalIn } from '../engine/reply';
import { MiB } from '../lib/bytes';
import type { Algorithm, Checksum } from '../model/checksum';
import { hostOf } from '../model/link';
import type { Send } from './handler';

// What handlers share to ask a host's API about a link.

const MAX_ANSWER = 50 * MiB;

/** Rejects with the problem that an unsuccessful status means. */
export async function fetchText(
  send: Send,
  url: string,
  headers?: Record<string, string>,
): Promise<{ text: string; reply: Reply }> {
  const connection = new AbortController();
  try {
    const reply = await send({ url, headers, signal: connection.signal });
    if (reply.status >= 300) throw refusalIn(reply);
    const { bytes, ended } = await readUpTo(reply, MAX_ANSWER);
    if (!ended) throw new Error(`${hostOf(url)} sent a list of more than ${MAX_ANSWER / MiB} MiB`);
    return { text: new TextDecoder().decode(bytes), reply };
  } finally {
    connection.abort();
  }
}

export async function fetchJson<Shape extends v.GenericSchema>(
  send: Send,
  url: string,
  shape: Shape,
  accept = 'application/json',
): Promise<{ value: v.InferOutput<Shape>; reply: Reply }> {
  const { text, reply } = await fetchText(send, url, { accept });
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), shape), text);
  if (parsed.success) return { value: parsed.output, reply };
  const place = v.getDotPath(parsed.issues[0]);
  throw new Error(`${hostOf(url)} did not answer with the expected list${place ? ` (at ${place})` : ''}`);
}

const HEX_LENGTHS: Record<Algorithm, number> = { sha512: 128, sha256: 64, sha1: 40, 'git-sha1': 40, md5: 32 };

/** Reads `algorithm:hex`. Undefined for an unknown algorithm or a placeholder, which would fail a good file. */
export function listedChecksum(text: string | null | undefined): Checksum | undefined {
  const [, name, hex = ''] = /^([\w-]+):([\da-f]+)$/.exec(text?.toLowerCase() ?? '') ?? [];
  const algorithm = name as Algorithm;
  return HEX_LENGTHS[algorithm] === hex.length ? { algorithm, hex, from: 'handler' } : undefined;
}

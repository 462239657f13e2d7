import * as v from 'valibot';
import type { Reply } from '../engine/ports';
import { retryAfterOf } from '../formats/reply-headers';
import { MiB } from '../model/bytes';
import type { Algorithm, Checksum } from '../model/checksum';
import { hostOf } from '../model/link';
import { ProblemError, type Problem } from '../model/problem';
import type { Send } from './handler';
import { readUpTo } from '../engine/reply';

// What handlers share to ask a host's API about a link.

const MAX_ANSWER = 50 * MiB;
const SILENCE_MS = 60_000;

/** Rejects with the problem that an unsuccessful status means. */
export async function fetchText(
  send: Send,
  url: string,
  headers?: Record<string, string>,
): Promise<{ text: string; reply: Reply }> {
  const host = hostOf(url);
  const connection = new AbortController();
  const watch = (): ReturnType<typeof setTimeout> => setTimeout(() => connection.abort(), SILENCE_MS);
  let timer = watch();
  try {
    const reply = await send({ url, headers, signal: connection.signal });
    if (reply.status >= 300) throw new ProblemError(problemFor(reply));
    const read: Reply['read'] = () => {
      clearTimeout(timer);
      timer = watch();
      return reply.read().catch(() => Promise.reject(new ProblemError({ kind: 'connection-cut', host })));
    };
    const { bytes, ended } = await readUpTo({ ...reply, read }, MAX_ANSWER);
    if (!ended) throw new Error(`${host} sent a list of more than ${MAX_ANSWER / MiB} MiB`);
    return { text: new TextDecoder().decode(bytes), reply };
  } catch (error) {
    throw connection.signal.aborted ? new ProblemError({ kind: 'stalled', host }) : error;
  } finally {
    clearTimeout(timer);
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

function problemFor({ status, url, header }: Reply): Problem {
  const host = hostOf(url);
  // GitHub says "too many requests" with a 403.
  if (status === 429 || (status === 403 && retryAfterOf(header))) return { kind: 'rate-limited', host };
  if (status === 401) return { kind: 'login-needed', host, origin: new URL(url).origin };
  if (status === 403) return { kind: 'forbidden', host };
  if (status === 404) return { kind: 'not-found', host };
  if (status === 410) return { kind: 'gone', host };
  return { kind: status >= 500 ? 'server-error' : 'refused', host, status };
}

const HEX_LENGTHS: Record<Algorithm, number> = { sha512: 128, sha256: 64, sha1: 40, 'git-sha1': 40, md5: 32 };

/** Reads `algorithm:hex`. Undefined for an unknown algorithm or a placeholder, which would fail a good file. */
export function listedChecksum(text: string | null | undefined): Checksum | undefined {
  const [, name, hex = ''] = /^([\w-]+):([\da-f]+)$/.exec(text?.toLowerCase() ?? '') ?? [];
  const algorithm = name as Algorithm;
  return HEX_LENGTHS[algorithm] === hex.length ? { algorithm, hex, from: 'handler' } : undefined;
}

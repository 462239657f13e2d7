import type { Reply, Send } from '../../engine/ports';
import { readUpTo } from '../../engine/reply';
import { parseContentRange } from '../../formats/http-range';
import { KiB, sameBytes, type Bytes } from '../../model/bytes';
import type { FileSpec } from '../../model/download';

/** Chromium holds a download for 15 seconds at most. */
const WITHIN_MS = 10_000;
const IDENTITY = ['etag', 'last-modified', 'content-type', 'content-disposition'];

/**
 * Whether ranged requests for the link give the file whose reply the browser has. It asks twice, which shows up a
 * link that is running out of uses, and a file that is made afresh each time.
 */
export async function givesSameFile(
  send: Send,
  { url, headers, suppliedBy, clickedOn }: FileSpec,
  total: number,
  original: Pick<Reply, 'header'>,
): Promise<boolean> {
  const start = Math.floor(total / 2);
  const range = { start, end: Math.min(total, start + KiB) };
  const done = new AbortController();
  const signal = AbortSignal.any([done.signal, AbortSignal.timeout(WITHIN_MS)]);

  async function sample(): Promise<Bytes | undefined> {
    const reply = await send({ url, headers, suppliedBy, clickedOn, range, signal });
    const stated = parseContentRange(reply.header('content-range'));
    const fits = reply.status === 206 && stated?.total === total && stated.range?.start === start;
    const agrees = IDENTITY.every((name) => isSame(original.header(name), reply.header(name)));
    return fits && agrees ? (await readUpTo(reply, KiB)).bytes.subarray(0, KiB) : undefined;
  }

  try {
    const first = await sample();
    const second = first?.length ? await sample() : undefined;
    return first !== undefined && second !== undefined && sameBytes(first, second);
  } catch {
    return false;
  } finally {
    done.abort();
  }
}

/** A 206 may leave a header out, and the browser's two interfaces decode what is not ASCII differently. */
function isSame(a: string | undefined, b: string | undefined): boolean {
  const ascii = (text: string): string => text.replace(/[^ -~]/g, '');
  return a === undefined || b === undefined || ascii(a) === ascii(b);
}

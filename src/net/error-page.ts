import type { FileRequest, Reply } from '../engine/ports';
import { KiB } from '../lib/bytes';
import type { HostRule } from '../model/net/host-rule';
import { hostOf } from '../model/link';
import { ProblemError } from '../model/problem';
import { readUpTo } from '../engine/reply';

const SMALL = 64 * KiB;

/** Rejects a small successful reply that holds the rule's text; gives any other back unread. */
export async function rejectErrorPage(
  request: FileRequest,
  reply: Reply,
  { text, then }: NonNullable<HostRule['errorPage']>,
): Promise<Reply> {
  const length = Number(reply.header('content-length'));
  const { start = 0, end = Infinity } = request.range ?? {};
  // A server that serves its error page as a file answers a range of it with 206.
  const whole = reply.status === 200 || (reply.status === 206 && start === 0 && length < end);
  if (!whole || length > SMALL) return reply;

  const host = hostOf(request.url);
  const { bytes, ended } = await readUpTo(reply, SMALL).catch(() => {
    throw new ProblemError({ kind: 'connection-cut', host }, true);
  });
  if (ended && new TextDecoder().decode(bytes).toLowerCase().includes(text.toLowerCase()))
    throw new ProblemError({ kind: 'error-page', host, text }, then === 'retry');
  const unread = bytes.length > 0 ? [bytes] : [];
  return { ...reply, read: async () => unread.pop() ?? reply.read() };
}

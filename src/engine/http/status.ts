import { hostOf, isSigned } from '../../model/link';
import type { Head } from './head';
import type { Exchange, Verdict } from '../verify/classify/verdict';

/** How S3 and Azure (403), GCS (400) and GitHub (618) refuse an expired signature. */
const EXPIRY_STATUSES = [400, 403, 410, 618];
const PASSING_STATUSES = [202, 408, 421, 423, 425];
/** Some hosts put a timestamp where the seconds belong. One that means it says so again. */
const LONGEST_WAIT_MS = 3_600_000;

/** The verdict on a status that carries no file. */
export function classifyStatus(
  { source, now }: Pick<Exchange, 'source' | 'now'>,
  head: Head,
): Extract<Verdict, { kind: 'wait' | 'ask' }> {
  const { status } = head;
  const host = hostOf(source.url);
  if (status === 618 || (EXPIRY_STATUSES.includes(status) && isSigned(source.url))) {
    return { kind: 'ask', problem: { kind: 'link-expired', host } };
  }
  const wish = retryAfterMs(head, now);
  const ms = wish && Math.min(wish, LONGEST_WAIT_MS);
  if (status === 429 || (ms !== undefined && (status === 503 || status === 403))) {
    return { kind: 'wait', problem: { kind: 'rate-limited', host }, ms };
  }
  if (status >= 500 || PASSING_STATUSES.includes(status)) {
    return { kind: 'wait', problem: { kind: 'server-error', host, status }, ms };
  }
  if (status === 401) {
    // After a redirect, the login belongs to the host that answered, and must not go to the link's.
    const { protocol, host } = new URL(head.place);
    return { kind: 'ask', problem: { kind: 'login-needed', host, origin: `${protocol}//${host}` } };
  }
  const kind = ({ 403: 'forbidden', 404: 'not-found', 410: 'gone' } as const)[status];
  return { kind: 'ask', problem: kind ? { kind, host } : { kind: 'refused', host, status } };
}

function retryAfterMs({ retryAfter, date }: Head, now: number): number | undefined {
  if (retryAfter === undefined) return undefined;
  if (/^\d+$/.test(retryAfter)) return 1000 * Number(retryAfter);
  // A date is on the server's clock, which may not agree with ours.
  const ms = Date.parse(retryAfter) - (Date.parse(date ?? '') || now);
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

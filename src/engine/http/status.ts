import { hostOf, isSigned } from '../../model/link';
import { ProblemError } from '../../model/problem';
import type { Head } from './head';

/** How S3 and Azure (403), GCS (400) and GitHub (618) refuse an expired signature. */
const EXPIRY_STATUSES = [400, 403, 410, 618];
const RETRYABLE_STATUSES = [202, 408, 421, 423, 425];
/** Some hosts put a timestamp where the seconds belong. A host that really wants longer will ask again. */
const LONGEST_WAIT_MS = 3_600_000;

/** What a status that carries no file means. `url` is the link that was asked for. */
export function refusalOf(head: Head, url: string, date: number): ProblemError {
  const { status } = head;
  const host = hostOf(url);
  if (status === 618 || (EXPIRY_STATUSES.includes(status) && isSigned(url)))
    return new ProblemError({ kind: 'link-expired', host });
  const wish = retryAfterMs(head, date);
  const ms = wish && Math.min(wish, LONGEST_WAIT_MS);
  // GitHub says "too many requests" with a 403. Zenodo puts Retry-After on every reply, so that alone means little.
  if (status === 429 || (status === 503 && ms !== undefined) || (status === 403 && head.limitSpent))
    return new ProblemError({ kind: 'rate-limited', host }, true, ms);
  if (status >= 500 || RETRYABLE_STATUSES.includes(status))
    return new ProblemError({ kind: 'server-error', host, status }, true, ms);
  if (status === 401) {
    // After a redirect, the login belongs to the host that answered, and must not go to the link's.
    const { protocol, host } = new URL(head.place);
    return new ProblemError({ kind: 'login-needed', host, origin: `${protocol}//${host}` });
  }
  const kind = ({ 403: 'forbidden', 404: 'not-found', 410: 'gone' } as const)[status];
  return new ProblemError(
    kind ? { kind, host } : { kind: 'refused', host, status },
    false,
    status === 403 ? ms : undefined,
  );
}

function retryAfterMs({ retryAfter, date }: Head, now: number): number | undefined {
  if (retryAfter === undefined) return undefined;
  if (/^\d+$/.test(retryAfter)) return 1000 * Number(retryAfter);
  // A date is on the server's clock, which may not agree with ours.
  const ms = Date.parse(retryAfter) - (Date.parse(date ?? '') || now);
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

import { ProblemError, problemOf, type Problem } from '../model/problem';

const TRIES = 4;
/** Failures in a row. The last comes after some ten minutes, since a site's last pages may all be broken ones. */
const OUTAGE = { from: 8, until: 32 };
/** These say nothing of one address, and pass in the end. */
const EVERYWHERE: Problem['kind'][] = [
  'offline',
  'relay-down',
  'rate-limited',
  'storage-full',
  'storage-failed',
];
const UNREACHED: Problem['kind'][] = ['host-down', 'relay-failed'];

/**
 * `hold`: the whole server waits, for as long as it takes. `retry`: this address is tried again later.
 * `fail`: it is reported, and the reap goes on.
 */
export type Remedy = 'hold' | 'retry' | 'fail';

export interface Setback {
  error: unknown;
  /** Failures of this address so far, and of its server in a row. */
  tries: number;
  serverFailures: number;
  /** The server is the site's own, not one that a page borrows an image from. */
  isHome: boolean;
}

export function remedyFor({ error, tries, serverFailures, isHome }: Setback): Remedy {
  const problem = problemOf(error);
  if (EVERYWHERE.includes(problem.kind)) return 'hold';
  if (!(error instanceof ProblemError) || !error.retryable) return 'fail';
  if (UNREACHED.includes(problem.kind)) return isHome || serverFailures < TRIES ? 'hold' : 'fail';
  // A gateway's error on one address after another is an outage, not so many broken pages.
  const isGateway = problem.kind === 'server-error' && problem.status >= 502 && problem.status <= 504;
  if (isGateway && isHome && serverFailures >= OUTAGE.from && serverFailures < OUTAGE.until) return 'hold';
  return tries + 1 < (problem.kind === 'unreadable' ? 2 : TRIES) ? 'retry' : 'fail';
}

export function pauseMs(error: unknown, failures: number, random: number): number {
  const asked = error instanceof ProblemError ? error.retryAfterMs : undefined;
  return asked ?? Math.min(20_000, 300 * 2 ** failures) * (1 + random / 2);
}

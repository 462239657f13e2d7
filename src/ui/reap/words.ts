import type { Problem } from '../../model/problem';
import type { SiteGroup } from '../../model/jobs/group';
import { MAX_PAGE_BYTES } from '../../model/jobs/reap';
import type { DownloadState } from '../../model/status';
import type { ReapCounts, SkipReason } from '../../model/jobs/reap-address';
import { causeOf } from '../../text/causes';
import { explain, sentenceOf } from '../words/problems';
import { formatCount, formatSize } from '../../text/units';

export const SKIP_REASONS: Record<SkipReason, string> = {
  scope: 'outside the scope',
  depth: 'deeper than the depth',
  robots: 'forbidden by robots.txt',
  type: 'not of a chosen type',
  size: 'outside the size limits',
  pattern: 'ruled out by an address pattern',
  loop: 'a loop, whose address repeats itself or grows without end',
  queries: 'past the limit of queries for one page, as in an endless calendar',
  addresses: 'past the limit of addresses for one reap',
  action: 'looks like an action, such as signing out or deleting, and the reap has a login',
  video: 'a playlist, which is downloaded as a video in a row of its own',
  giant: `a page of more than ${formatSize(MAX_PAGE_BYTES)}`,
};

/** A download's own sentences promise retries and new links, which an address that was given up on does not get. */
const FAILURES: Partial<Record<Problem['kind'], string>> = {
  'not-found': 'Not found (404)',
  gone: 'Gone for good (410)',
  forbidden: 'Forbidden (403)',
  'host-down': 'The host cannot be reached',
  'connection-cut': 'The connection was cut each time',
  stalled: 'The server stopped sending each time',
  'bad-redirect': 'Redirects in a circle, or to no web address',
  'page-instead': 'A web page came in place of the file',
  'error-instead': 'A message came in place of the file',
  'other-kind': 'What came is not what its name promises',
  'no-end': 'The file breaks off before its end',
  'rate-limited': 'Too many requests (429) each time',
  'odd-reply': 'The reply did not match its own length or checksum',
};

export function failureOf(problem: Problem): string {
  if (problem.kind === 'server-error') return `The server had an error each time (${problem.status})`;
  if (problem.kind === 'login-needed')
    return problem.redirected ? 'Redirects to a login page' : 'Needs a login (401)';
  return FAILURES[problem.kind] ?? (needsOtherLink(problem) ? causeOf(problem) : sentenceOf(problem));
}

/** Undefined where a download's own sentence fits a reap too. */
export function stopText(problem: Problem, state: DownloadState): string | undefined {
  if (!needsOtherLink(problem)) return undefined;
  const next =
    state === 'blocked'
      ? 'Check the start address in your browser. Then resume, or enter another under Reap site.'
      : 'KeepBytes keeps trying.';
  return `${causeOf(problem)} ${next}`;
}

/** Its next step is one of a download's buttons, which a reap's row lacks. */
function needsOtherLink(problem: Problem): boolean {
  const { steps = [], code, form } = explain(problem);
  const isSetting = steps.includes('settings') || problem.kind === 'relay-failed';
  return steps.includes('replace-link') && !code && !form && !isSetting;
}

export function mayWantLogin({ kind }: Problem): boolean {
  return ['login-needed', 'forbidden', 'page-instead', 'bad-redirect', 'site-shrunk'].includes(kind);
}

/** What the list of broken links cannot speak for. */
export function uncheckedNote(outside: number): string | undefined {
  return outside > 0 ? `Links outside the scope (${formatCount(outside)}) were not checked.` : undefined;
}

/** "120 found", "80 fetched", "3 skipped"; after a refresh, what it made of them. */
export function crawlWords({ crawl: { counts, run }, status: { problem } }: SiteGroup): string[] {
  if (problem?.kind === 'site-shrunk') return [`${formatCount(problem.had)} kept`];
  const sum = (...outcomes: (keyof ReapCounts)[]): number =>
    outcomes.reduce((total, outcome) => total + (counts[outcome] ?? 0), 0);
  const found = Object.values(counts).reduce((total, count) => total + count, 0);
  const results: [number, string][] =
    run > 1
      ? (['new', 'changed', 'gone', 'unchanged'] as const).map((outcome) => [sum(outcome), outcome])
      : [[sum('new', 'changed', 'unchanged', 'followed', 'moved'), 'fetched']];
  const others: [number, string][] = [
    [sum('redirected'), 'redirected'],
    [sum('unlinked'), 'no longer linked'],
    [sum('skipped'), 'skipped'],
    [sum('failed'), 'failed'],
  ];
  return [[found, 'found'] as const, ...results, ...others.filter(([count]) => count > 0)].map(
    ([count, word]) => `${formatCount(count)} ${word}`,
  );
}

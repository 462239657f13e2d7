import { KiB } from '../../model/bytes';
import type { Source } from '../../model/download';
import { hostOf } from '../../model/link';
import { ProblemError, type Problem } from '../../model/problem';
import type { Context } from '../context';
import { backoffMs, BACKOFFS } from '../http/policies';
import { auditOf } from '../verify/coverage';
import { distrustSource } from '../verify/sources';
import { ChunkLost, withSource, type StoredDownload } from '../verify/stored-download';
import { Narrowed, Refusal } from '../verify/validate';
import { Mismatch } from '../verify/write';
import type { RangeRequest } from './range-request';

const MISMATCHES_BELIEVED = 3;
/** Glitches that are hours apart do not add up to reading everything again. */
const MISMATCH_MEMORY_MS = 3_600_000;
const STRAYS_BELIEVED = 12;
const REFUSALS: Problem['kind'][] = ['host-down', 'unreadable', 'forbidden'];
const UNREACHED: Problem['kind'][] = ['offline', 'host-down', 'relay-down'];
const RANGE_MAY_BE_AT_FAULT: Problem['kind'][] = [
  'unreadable',
  'odd-reply',
  'connection-cut',
  'server-error',
];

export interface Setback {
  request: RangeRequest;
  error: unknown;
  /** Other connections of this download are receiving from the same source. */
  othersDeliver: boolean;
}

/** Decides what follows from a connection that failed. Throws what is no fault of its source. */
export async function absorbSetback(
  context: Context,
  stored: StoredDownload,
  setback: Setback,
): Promise<void> {
  const { request, error } = setback;
  if (error instanceof ChunkLost) return;
  if (error instanceof Narrowed) return narrow(stored, request, error.ceiling);
  if (error instanceof Mismatch) return disagree(context, stored, request, error);
  if (!(error instanceof ProblemError) || error.problem.kind.startsWith('storage-')) throw error;
  stored.log(`Setback: ${error.problem.kind}`);
  if (await findsAnotherWay(stored, request, error)) return;
  if (error instanceof Refusal && error.problem.kind === 'connection-cut' && !request.asked) {
    // A connection does not break twice at the same byte: the file has become shorter.
    const again = request.health.endedShortAt === request.position;
    request.health.endedShortAt = request.position;
    if (again) return distrustSource(stored, request.source, { kind: 'changed', evidence: 'length' }, false);
  }
  const fellShort = error.problem.kind === 'odd-reply' && request.delivering && request.purpose === 'fetch';
  if (fellShort && request.health.failures > 0 && !sourceOf(stored, request).ceiling)
    return narrow(stored, request, 'sequential');
  if (error.retryable) return retryLater(context, stored, setback, error);
  if (setback.othersDeliver && request.status !== undefined && request.status >= 400) {
    // A one-time link, or a limit on connections: those that work are left to work.
    request.health.mostConnections = 1;
    return;
  }
  stored.log(`Giving up on ${hostOf(sourceOf(stored, request).url)}`);
  return distrustSource(stored, request.source, error.problem, false);
}

function sourceOf(stored: StoredDownload, request: RangeRequest): Source {
  return stored.download.sources[request.source] as Source;
}

function narrow(
  stored: StoredDownload,
  request: RangeRequest,
  ceiling: NonNullable<Source['ceiling']>,
): Promise<void> {
  const source = sourceOf(stored, request);
  // Asked in the narrower way already, and still no use.
  const repeated = source.ceiling === 'sequential' && request.round === request.health.round;
  const lowest = repeated || source.ceiling === 'whole' ? 'whole' : ceiling;
  request.health.round++;
  stored.log(
    `Its ranges cannot be placed for certain; reading ${lowest === 'whole' ? 'from the start' : 'in order'}`,
  );
  return stored.updateSource(request.source, { ceiling: lowest, ranges: lowest });
}

/** One mismatch may be a glitch. After several, ever plainer reads tell a lying range from a changed file. */
async function disagree(
  context: Context,
  stored: StoredDownload,
  request: RangeRequest,
  { range }: Mismatch,
): Promise<void> {
  const { health } = request;
  stored.log(`The reply differs from the stored bytes between ${range.start} and ${range.end}`);
  const givers = (await stored.chunks(range)).map(({ source }) => source);
  const rival = givers.find(
    (index) =>
      index !== request.source &&
      stored.download.sources[index]?.ranges &&
      !stored.download.sources[index]?.replaced,
  );
  if (rival !== undefined && !stored.download.sources[rival]?.dropped) {
    // Which of two mirrors lies is a guess; a checksum, where there is one, corrects it.
    const liar = Math.max(rival, request.source);
    return distrustSource(stored, liar, { kind: 'changed', evidence: 'bytes' }, true);
  }
  if (request.round !== health.round) return;
  health.round++;
  const now = context.clock.now();
  health.mismatchesAt = [...health.mismatchesAt.filter((at) => now - at < MISMATCH_MEMORY_MS), now];
  if (health.mismatchesAt.length < MISMATCHES_BELIEVED) {
    health.notBefore = now + backoffMs(BACKOFFS.mismatch, health.mismatchesAt.length, context.clock.random());
    health.problem = { kind: 'odd-reply', host: hostOf(sourceOf(stored, request).url) };
    return;
  }
  health.mismatchesAt = [];
  const { verifiedUpTo } = auditOf(stored.download);
  if (!request.asked?.start && range.start < verifiedUpTo) {
    return distrustSource(stored, request.source, { kind: 'changed', evidence: 'bytes' }, false);
  }
  const ceiling = sourceOf(stored, request).ceiling ? 'whole' : 'sequential';
  stored.log('Reading the stored bytes again from the start');
  await stored.update((download) => ({
    ...auditOf(download),
    ...withSource(download, request.source, { ceiling, ranges: ceiling }),
  }));
}

/** Setbacks that a different request may get round at once. */
async function findsAnotherWay(
  stored: StoredDownload,
  request: RangeRequest,
  error: ProblemError,
): Promise<boolean> {
  const { health } = request;
  const { kind } = error.problem;
  const source = sourceOf(stored, request);
  if (kind === 'unpacked' && !source.needsHeaders) {
    await stored.updateSource(request.source, { needsHeaders: true });
    return true;
  }
  if (!request.take) health.viaLink = request.usedResolvedUrl;
  if (request.usedResolvedUrl && !request.take && (!error.retryable || kind === 'unreadable')) {
    // The address has expired, or was signed for one range; the link itself redirects afresh.
    if (!health.pinWorked && ++health.pinFailures > 1)
      await stored.updateSource(request.source, { resolvesAnew: true, resolvedUrl: undefined });
    return true;
  }
  const place = stored.download.version?.place;
  const strayed =
    kind === 'changed' &&
    error instanceof Refusal &&
    source.resolvedUrl !== undefined &&
    error.head.place !== place;
  return strayed && ++health.strays < STRAYS_BELIEVED;
}

function retryLater(
  { clock }: Context,
  stored: StoredDownload,
  { request }: Setback,
  error: ProblemError,
): void {
  const { health, host } = request;
  const { problem, retryAfterMs } = error;
  const now = clock.now();
  if (request.gained && !(error instanceof Refusal && error.verdict.kind === 'wait' && error.verdict.ms))
    return;
  if (error instanceof Refusal && error.verdict.kind === 'wait')
    health.drift = error.verdict.drift ?? health.drift;

  const limited = problem.kind === 'rate-limited';
  const busy = problem.kind === 'server-error' && problem.status === 503;
  const crowded = host.delivering > 0 && (busy || REFUSALS.includes(problem.kind));
  if (crowded) host.refused();
  const counts = request.round === health.round;
  if (counts) {
    health.round++;
    health.failures++;
    if (problem.kind === 'stalled') health.stalls++;
    if (request.status !== undefined && request.status < 300 && problem.kind === 'connection-cut')
      shorten(request);
    const neverAnswered = !sourceOf(stored, request).ranges;
    const suspectsRange =
      RANGE_MAY_BE_AT_FAULT.includes(problem.kind) && !crowded && health.failures > (neverAnswered ? 0 : 2);
    health.plainNext = suspectsRange && request.asked !== undefined && retryAfterMs === undefined;
    if (!request.asked) health.plainSuccesses = 0;
  }
  // Most likely a dead link or a host without CORS, and there may be thousands.
  const hopeless = problem.kind === 'unreadable' && !sourceOf(stored, request).ranges;
  const guesses = limited && retryAfterMs === undefined;
  const backoff = backoffMs(
    BACKOFFS[guesses ? 'rateLimit' : hopeless ? 'hopeless' : 'failure'],
    Math.max(1, health.failures),
    clock.random(),
  );
  const wished = retryAfterMs === undefined ? 0 : retryAfterMs + 100 + 400 * clock.random();
  const until = now + Math.max(backoff, wished);
  if (counts || limited) health.notBefore = Math.max(health.notBefore, until);
  health.problem = problem;
  if (limited) host.askedForQuiet(until - now);
  if (UNREACHED.includes(problem.kind) && !host.delivering) host.unreached();
}

/** A browser discards what it has not handed over when a connection breaks; a short enough reply ends first. */
function shorten({ health }: RangeRequest): void {
  if (++health.barrenReplies > 1)
    health.span = Math.max(KiB / 2, Math.floor(Math.min(health.span, 128 * KiB) / 4));
}

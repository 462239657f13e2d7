import type { Source, Download } from '../../model/download';
import { hostOf } from '../../model/link';
import { NOT_THE_FILE, ProblemError, type Problem } from '../../model/problem';
import type { Context } from '../context';
import { backoffMs, BACKOFFS, type Backoff } from '../http/policies';
import { neededOf } from '../stored/coverage';
import { distrustSource } from '../stored/sources';
import { ChunkLost, StoredDownload, withSource } from '../stored/stored-download';
import { Narrowed, OtherTag, Refusal } from '../ingest/validate';
import { Mismatch } from '../ingest/write';
import { meetMismatch, meetOtherTag } from './disagreement';
import type { RangeRequest, EndedRequest } from './range-request';

const STRAYS_BELIEVED = 12;
/** For this long after any failure, bytes are stored as they arrive. */
const STREAM_MS = 60_000;
/** Long enough for a host to notice that our last connection has closed. */
const SETTLE_MS = 300;
const REFUSALS: Problem['kind'][] = ['host-down', 'unreadable'];
const UNREACHED: Problem['kind'][] = ['offline', 'host-down', 'relay-down'];
const RANGE_MAY_BE_AT_FAULT: Problem['kind'][] = [
  'unreadable',
  'odd-reply',
  'connection-cut',
  'server-error',
];

export interface Failure {
  request: RangeRequest;
  error: unknown;
  /** The other requests of this download that are receiving, from any source. */
  others: RangeRequest[];
}

/** Notes how a request went in its source's health, and decides what follows. Throws what is no fault of the source. */
export async function learnFromRequest(
  context: Context,
  stored: StoredDownload,
  { request, error }: EndedRequest,
  open: ReadonlySet<RangeRequest>,
): Promise<void> {
  const { clock, tuning } = context;
  const { health } = request;
  if (error === undefined && request.gained)
    health.delivered(request.stopped ? undefined : request.meter.speed(clock.now()), tuning.window);
  else if (
    error === undefined &&
    !request.stopped &&
    request.delivering &&
    stillNeeds(stored.download, request)
  )
    error = new ProblemError({ kind: 'odd-reply', host: hostOf(request.from.url) }, true);
  if (error === undefined) return;
  if (error instanceof ProblemError && !request.take) health.link.refused(clock.now());
  health.streamUntil(clock.now() + STREAM_MS);
  const others = [...open].filter((other) => other !== request && other.delivering);
  if (request.purpose === 'probe') {
    // One whole reply is one version, whatever a second request is told meanwhile.
    if (request.status === 200 && others.some(({ source }) => source === request.source)) return;
    if (error instanceof ProblemError && error.retryable) health.choose({ probed: false });
  }
  const isRetryable = error instanceof ProblemError && error.retryable;
  const racedInVain = request.rival && open.has(request.rival) && !request.rival.stopped && !isRetryable;
  if (racedInVain && !request.usedResolvedUrl && (error instanceof Refusal || error instanceof Mismatch))
    return health.choose({ oneConnection: true });
  await dealWithFailure(context, stored, { request, error, others });
}

/** The request ended without bringing what it was sent for. */
function stillNeeds(download: Download, { purpose, claim }: RangeRequest): boolean {
  if (purpose === 'end-check') return download.total === claim.start;
  return neededOf(download).some(({ start, end }) => start < claim.end && end > claim.start);
}

async function dealWithFailure(context: Context, stored: StoredDownload, failure: Failure): Promise<void> {
  const { request, error, others } = failure;
  const { health } = request;
  if (error instanceof ChunkLost) return;
  if (error instanceof Narrowed) return narrow(stored, request, error);
  if (error instanceof OtherTag) return meetOtherTag(context, stored, failure, error);
  const isOfSource = error instanceof ProblemError && !error.problem.kind.startsWith('storage-');
  if (!isOfSource && !(error instanceof Mismatch)) throw error;
  if (!(error instanceof ProblemError) || !error.retryable) {
    // The link may work only once, or the host limit connections. A request that is receiving is left to go on.
    const isRefusal = (request.status ?? 0) >= 400 && !request.usedResolvedUrl;
    const siblings = others.filter((other) => other.source === request.source);
    if (isRefusal && siblings.length > 1) return request.host.refused();
    // Where only the address that it redirected to has expired, the link itself is tried first.
    const triesLink = request.usedResolvedUrl && !request.take && health.link.isReusable;
    if (siblings.some((other) => isRefusal || (other.isLastHope && !triesLink)))
      return health.choose({ oneConnection: true });
  }
  if (error instanceof Mismatch) return meetMismatch(context, stored, request, error);

  const { kind } = error.problem;
  stored.log(`The request failed: ${kind}`);
  if (await findsAnotherWay(stored, request, error)) return;
  // A connection does not break twice at the same byte: the file has become shorter.
  if (
    error instanceof Refusal &&
    kind === 'connection-cut' &&
    !request.asked &&
    health.oddities.shortEnds.add(request.position) > 1
  )
    return distrustSource(stored, request.source, { kind: 'changed', evidence: 'length' }, false);
  const fellShort = kind === 'odd-reply' && request.delivering && request.purpose === 'fetch';
  if (fellShort && health.failures > 0 && !request.from.ceiling)
    return narrow(stored, request, new Narrowed('sequential'));
  if (error.retryable) return retryLater(context, request, error);
  if (testsOwnBehaviour(context, request)) return;
  // The row asks the user, and is also tried again when the host said to.
  if (error.retryAfterMs !== undefined) return retryLater(context, request, error);
  stored.log(`Giving up on ${hostOf(request.from.url)}`);
  return distrustSource(stored, request.source, error.problem, false);
}

/**
 * A host may refuse a second connection, or any Range, with the status of a bad link. Returns whether one of those
 * is still to be ruled out, and then arranges the next request to do so.
 */
export function testsOwnBehaviour(context: Context, request: RangeRequest): boolean {
  const { health, host, status = 0, asked, from } = request;
  const { refusalTests } = health.setbacks;
  if (status < 400 || status === 401) return false;
  if (request.round !== health.round) return true;
  if (status === 403 && (host.delivering || (host.isShared && host.justDelivered))) {
    refusalTests.crowded();
    retryLater(context, request, new ProblemError({ kind: 'crowded', host: hostOf(from.url) }, true));
    return true;
  }
  if (status === 403 && (host.justDelivered || host.isShared) && refusalTests.begin('after-a-pause'))
    health.waitUntil(context.clock.now() + SETTLE_MS + health.latencyMs);
  else if (asked && refusalTests.begin('without-range')) health.choose({ plainNext: true });
  else return false;
  health.endRound(request.round);
  health.failed();
  return true;
}

function narrow(
  stored: StoredDownload,
  request: RangeRequest,
  { ceiling, encoded }: Narrowed,
): Promise<void> {
  const before = request.from.ceiling;
  // It was asked in the plainer way already, and the reply still cannot be placed.
  const repeated = request.health.endRound(request.round) && before === 'sequential';
  const lowest = repeated || before === 'whole' ? 'whole' : ceiling;
  stored.log(
    `Its ranges cannot be placed for certain; reading ${lowest === 'whole' ? 'from the start' : 'in order'}`,
  );
  return stored.update((download) => ({
    ...withSource(download, request.source, { ceiling: lowest, ranges: lowest }),
    // A listed size counts the encoded bytes, as the ranges did.
    ...(encoded && !download.version && { total: undefined, totalConfirmed: false }),
  }));
}

/** Failures that a different request may get round at once. */
async function findsAnotherWay(
  stored: StoredDownload,
  request: RangeRequest,
  error: ProblemError,
): Promise<boolean> {
  const { health, from, take, usedResolvedUrl } = request;
  const { kind } = error.problem;
  if (kind === 'unpacked' && !from.needsHeaders) {
    await stored.updateSource(request.source, { needsHeaders: true });
    return true;
  }
  if (!take) health.choose({ viaLink: usedResolvedUrl });
  if (usedResolvedUrl && !take && (!error.retryable || kind === 'unreadable')) {
    if (!request.asked) health.choose({ plainNext: true });
    // The address has expired, or was signed for one range; the link itself redirects afresh.
    health.redirect.failed();
    if (health.redirect.isSingleUse)
      await stored.updateSource(request.source, { resolvesAnew: true, resolvedUrl: undefined });
    return true;
  }
  // Its redirect has led to another mirror than the one begun.
  const strayed =
    kind === 'changed' &&
    from.resolvedUrl !== undefined &&
    request.head?.place !== stored.download.version?.place;
  return strayed && ++health.setbacks.strays < STRAYS_BELIEVED;
}

function retryLater(
  { clock }: Context,
  request: RangeRequest,
  { problem, retryAfterMs }: ProblemError,
): void {
  const { health, host, asked, from } = request;
  const { kind } = problem;
  if (request.gained && !retryAfterMs) return;
  const busy = kind === 'server-error' && problem.status === 503;
  const crowded = host.delivering > 0 && (busy || REFUSALS.includes(kind));
  if (crowded) host.refused();
  const counts = health.endRound(request.round);
  if (counts) {
    health.failed();
    if (kind === 'stalled') health.setbacks.stalls++;
    if (kind === 'connection-cut' && request.status !== undefined && request.status < 300) health.shorten();
    const suspectsRange =
      RANGE_MAY_BE_AT_FAULT.includes(kind) && !crowded && health.failures > (from.ranges ? 2 : 0);
    // Only a plain request shows a page that the file is empty.
    const staysPlain = kind === 'other-kind' && !asked;
    health.choose({
      plainNext: staysPlain || (suspectsRange && asked !== undefined && retryAfterMs === undefined),
    });
    if (!asked) health.setbacks.plainReplies = 0;
  }
  const backoff = backoffMs(
    backoffFor(kind, from, retryAfterMs),
    Math.max(1, health.failures),
    clock.random(),
  );
  const ms = Math.max(backoff, retryAfterMs === undefined ? 0 : retryAfterMs + 100 + 400 * clock.random());
  health.waitUntil(counts || kind === 'rate-limited' ? clock.now() + ms : 0, problem);
  if (kind === 'rate-limited') host.askedForQuiet(ms);
  if (UNREACHED.includes(kind) && !host.delivering) host.unreached();
}

function backoffFor(kind: Problem['kind'], { ranges }: Source, retryAfterMs: number | undefined): Backoff {
  if (kind === 'rate-limited' && retryAfterMs === undefined) return BACKOFFS.rateLimit;
  if (kind === 'stalled') return BACKOFFS.stall;
  if (kind === 'forbidden' || (kind === 'unreadable' && !ranges)) return BACKOFFS.hopeless;
  return NOT_THE_FILE.includes(kind) && !ranges ? BACKOFFS.notTheFile : BACKOFFS.failure;
}

import { KiB } from '../model/bytes';
import type { Source } from '../model/download';
import { hostOf } from '../model/link';
import { ProblemError, type Problem } from '../model/problem';
import { Mismatch } from './absorb';
import { backoffMs } from './attempts';
import type { Context } from './context';
import { auditOf } from './coverage';
import { Narrowed, Refusal } from './examine';
import type { Lane } from './lane';
import { distrustSource } from './mirrors';
import { ChunkLost, withSource, type Vault } from './vault';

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
  lane: Lane;
  error: unknown;
  /** Other connections of this download are receiving from the same source. */
  othersDeliver: boolean;
}

/** Decides what follows from a connection that failed. Throws what is no fault of its source. */
export async function absorbSetback(context: Context, vault: Vault, setback: Setback): Promise<void> {
  const { lane, error } = setback;
  if (error instanceof ChunkLost) return;
  if (error instanceof Narrowed) return narrow(vault, lane, error.ceiling);
  if (error instanceof Mismatch) return disagree(context, vault, lane, error);
  if (!(error instanceof ProblemError) || error.problem.kind.startsWith('storage-')) throw error;
  vault.log(`Setback: ${error.problem.kind}`);
  if (await findsAnotherWay(vault, lane, error)) return;
  if (error instanceof Refusal && error.problem.kind === 'connection-cut' && !lane.asked) {
    // A connection does not break twice at the same byte: the file has become shorter.
    const again = lane.attempts.endedShortAt === lane.position;
    lane.attempts.endedShortAt = lane.position;
    if (again) return distrustSource(vault, lane.source, { kind: 'changed', evidence: 'length' }, false);
  }
  const fellShort = error.problem.kind === 'odd-reply' && lane.delivering && lane.purpose === 'fetch';
  if (fellShort && lane.attempts.failures > 0 && !sourceOf(vault, lane).ceiling)
    return narrow(vault, lane, 'sequential');
  if (error.passing) return retryLater(context, vault, setback, error);
  if (setback.othersDeliver && lane.status !== undefined && lane.status >= 400) {
    // A one-time link, or a limit on connections: those that work are left to work.
    lane.attempts.mostConnections = 1;
    return;
  }
  vault.log(`Giving up on ${hostOf(sourceOf(vault, lane).url)}`);
  return distrustSource(vault, lane.source, error.problem, false);
}

function sourceOf(vault: Vault, lane: Lane): Source {
  return vault.download.sources[lane.source] as Source;
}

function narrow(vault: Vault, lane: Lane, ceiling: NonNullable<Source['ceiling']>): Promise<void> {
  const source = sourceOf(vault, lane);
  // Asked in the narrower way already, and still no use.
  const repeated = source.ceiling === 'sequential' && lane.round === lane.attempts.round;
  const lowest = repeated || source.ceiling === 'whole' ? 'whole' : ceiling;
  lane.attempts.round++;
  vault.log(
    `Its ranges cannot be placed for certain; reading ${lowest === 'whole' ? 'from the start' : 'in order'}`,
  );
  return vault.updateSource(lane.source, { ceiling: lowest, ranges: lowest });
}

/** One mismatch may be a glitch. After several, ever plainer reads tell a lying range from a changed file. */
async function disagree(context: Context, vault: Vault, lane: Lane, { range }: Mismatch): Promise<void> {
  const { attempts } = lane;
  vault.log(`The reply differs from the stored bytes between ${range.start} and ${range.end}`);
  const givers = (await vault.chunks(range)).map(({ source }) => source);
  const rival = givers.find(
    (index) =>
      index !== lane.source &&
      vault.download.sources[index]?.ranges &&
      !vault.download.sources[index]?.replaced,
  );
  if (rival !== undefined && !vault.download.sources[rival]?.dropped) {
    // Which of two mirrors lies is a guess; a checksum, where there is one, corrects it.
    const liar = Math.max(rival, lane.source);
    return distrustSource(vault, liar, { kind: 'changed', evidence: 'bytes' }, true);
  }
  if (lane.round !== attempts.round) return;
  attempts.round++;
  const now = context.clock.now();
  attempts.mismatchesAt = [...attempts.mismatchesAt.filter((at) => now - at < MISMATCH_MEMORY_MS), now];
  if (attempts.mismatchesAt.length < MISMATCHES_BELIEVED) {
    attempts.notBefore = now + backoffMs(attempts.mismatchesAt.length, 200, 1000, context.clock.random());
    attempts.problem = { kind: 'odd-reply', host: hostOf(sourceOf(vault, lane).url) };
    return;
  }
  attempts.mismatchesAt = [];
  const { firm } = auditOf(vault.download);
  if (!lane.asked?.start && range.start < firm) {
    return distrustSource(vault, lane.source, { kind: 'changed', evidence: 'bytes' }, false);
  }
  const ceiling = sourceOf(vault, lane).ceiling ? 'whole' : 'sequential';
  vault.log('Reading the stored bytes again from the start');
  await vault.update((download) => ({
    ...auditOf(download),
    ...withSource(download, lane.source, { ceiling, ranges: ceiling }),
  }));
}

/** Setbacks that a different request may get round at once. */
async function findsAnotherWay(vault: Vault, lane: Lane, error: ProblemError): Promise<boolean> {
  const { attempts } = lane;
  const { kind } = error.problem;
  const source = sourceOf(vault, lane);
  if (kind === 'unpacked' && !source.needsHeaders) {
    await vault.updateSource(lane.source, { needsHeaders: true });
    return true;
  }
  if (!lane.take) attempts.viaLink = lane.usedPin;
  if (lane.usedPin && !lane.take && (!error.passing || kind === 'unreadable')) {
    // The address has expired, or was signed for one range; the link itself redirects afresh.
    if (!attempts.pinWorked && ++attempts.pinFailures > 1)
      await vault.updateSource(lane.source, { neverPin: true, pinned: undefined });
    return true;
  }
  const place = vault.download.version?.place;
  const strayed =
    kind === 'changed' &&
    error instanceof Refusal &&
    source.pinned !== undefined &&
    error.head.place !== place;
  return strayed && ++attempts.strays < STRAYS_BELIEVED;
}

function retryLater({ clock }: Context, vault: Vault, { lane }: Setback, error: ProblemError): void {
  const { attempts, host } = lane;
  const { problem, retryAfterMs } = error;
  const now = clock.now();
  if (lane.gained && !(error instanceof Refusal && error.verdict.kind === 'wait' && error.verdict.ms)) return;
  if (error instanceof Refusal && error.verdict.kind === 'wait')
    attempts.drift = error.verdict.drift ?? attempts.drift;

  const limited = problem.kind === 'rate-limited';
  const busy = problem.kind === 'server-error' && problem.status === 503;
  const crowded = host.delivering > 0 && (busy || REFUSALS.includes(problem.kind));
  if (limited || crowded) host.refused();
  const counts = lane.round === attempts.round;
  if (counts) {
    attempts.round++;
    attempts.failures++;
    if (problem.kind === 'stalled') attempts.stalls++;
    if (lane.status !== undefined && lane.status < 300 && problem.kind === 'connection-cut') shorten(lane);
    const neverAnswered = !sourceOf(vault, lane).ranges;
    const suspectsRange =
      RANGE_MAY_BE_AT_FAULT.includes(problem.kind) && !crowded && attempts.failures > (neverAnswered ? 0 : 2);
    attempts.plainNext = suspectsRange && lane.asked !== undefined && retryAfterMs === undefined;
    if (!lane.asked) attempts.plainSuccesses = 0;
  }
  // Most likely a dead link or a host without CORS, and there may be thousands.
  const hopeless = problem.kind === 'unreadable' && !sourceOf(vault, lane).ranges;
  const guesses = limited && retryAfterMs === undefined;
  const backoff = backoffMs(
    Math.max(1, attempts.failures),
    guesses ? 5000 : 200,
    guesses ? 60_000 : hopeless ? 600_000 : 20_000,
    clock.random(),
  );
  const wished = retryAfterMs === undefined ? 0 : retryAfterMs + 100 + 400 * clock.random();
  const until = now + Math.max(backoff, wished);
  if (counts || limited) attempts.notBefore = Math.max(attempts.notBefore, until);
  attempts.problem = problem;
  if (limited) host.holdUntil = Math.max(host.holdUntil, until);
  if (UNREACHED.includes(problem.kind) && !host.delivering) host.unreached();
}

/** A browser discards what it has not handed over when a connection breaks; a short enough reply ends first. */
function shorten({ attempts }: Lane): void {
  if (++attempts.barrenReplies > 1)
    attempts.span = Math.max(KiB / 2, Math.floor(Math.min(attempts.span, 128 * KiB) / 4));
}

import { KiB } from '../../lib/bytes';
import { clipRanges } from '../../lib/range';
import type { Context } from '../context';
import type { Host } from '../http/hosts';
import { backoffMs, BACKOFFS } from '../http/policies';
import { neededOf, trustedOf } from '../stored/coverage';
import type { StoredDownload } from '../stored/stored-download';
import type { Connections } from './connections';
import type { RangeRequest, RequestPlan } from './range-request';
import { rangeToAsk } from './range-sizes';
import { mayNotLast } from './safety';

/** In bytes a millisecond: less than this is next to nothing. */
const TRICKLE = (2 * KiB) / 1000;

/** A longer gap between two looks at the requests was this device's own doing. */
const HELD_UP_MS = 2000;

/** When a download gets next to nothing, a fresh request races its oldest one. The one that is overtaken ends. */
export class Race {
  private racer?: RangeRequest;
  private races = 0;
  private calledAt = Infinity;
  private watched: { since: number; bytesRead: number };

  constructor(
    private readonly context: Context,
    private readonly stored: StoredDownload,
    private readonly connections: Connections,
  ) {
    this.watched = { since: context.clock.now(), bytesRead: 0 };
  }

  /** Ends the loser, if there is one by now. `finished` is a request that has just ended well. */
  judge(finished?: RangeRequest): void {
    const { racer } = this;
    const rival = racer?.rival;
    if (!racer || !rival) return;
    const overtook = racer.delivering && racer.position > rival.position;
    if (finished === rival) racer.stop();
    else if (!racer.stopped && (overtook || (finished === racer && racer.purpose !== 'fetch'))) rival.stop();
    else if (this.connections.requests.has(racer) && this.connections.requests.has(rival)) return;
    this.racer = undefined;
  }

  startIfDue(refused: Set<Host>): void {
    const { connections } = this;
    const now = this.context.clock.now();
    if (now - this.calledAt > HELD_UP_MS) this.watched = { since: now, bytesRead: connections.bytesRead };
    this.calledAt = now;
    // A host that has not answered at all is left to the timeout on silence.
    const slow = [...connections.requests].find(
      ({ status, stopped, isResting }) => status !== undefined && !stopped && !isResting,
    );
    const { since, bytesRead } = this.watched;
    const patienceMs = backoffMs(BACKOFFS.race, this.races + 1, 0);
    const moves = connections.bytesRead - bytesRead >= TRICKLE * patienceMs;
    if (slow && !moves && now - since < patienceMs) return;
    this.watched = { since: now, bytesRead: connections.bytesRead };
    if (!slow || moves || !this.mayRace(slow, now)) return;
    this.races++;
    this.racer?.stop();
    this.stored.log('Next to nothing arrives; trying a fresh request');
    this.racer = connections.open(this.planBeside(slow), refused);
    // With no connection to spare, one that can be asked for again makes way.
    if (!this.racer && slow.delivering && !slow.mustNotStop) slow.stop();
  }

  private mayRace({ health, host, from }: RangeRequest, now: number): boolean {
    const isHeldBack =
      this.connections.speedLimit < Infinity || now < Math.max(health.notBefore, host.readyAt);
    const mayWorkOnce = health.oneConnection || (mayNotLast(from) && !health.link.isReusable);
    return !isHeldBack && !mayWorkOnce;
  }

  private planBeside(rival: RangeRequest): RequestPlan {
    const { download } = this.stored;
    const { purpose, source, asked, claim, take } = rival;
    const [rest] = clipRanges(neededOf(download), claim);
    if (purpose !== 'fetch' || !asked || !rest || take?.whole)
      return { purpose, source, asked, claim, rival };
    const { start } = rangeToAsk(rest, trustedOf(download), download.total, this.context.tuning.overlap);
    return { purpose, source, asked: { ...asked, start }, claim: { ...claim, start: rest.start }, rival };
  }
}

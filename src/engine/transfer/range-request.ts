import type { Source } from '../../model/download';
import { hostOf, maskedOf } from '../../model/link';
import { ABORTED } from '../../lib/abort';
import { KiB } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import { Signal, sleep } from '../../lib/waiting';
import type { Context } from '../context';
import { inSmallParts, recycling } from '../http/body';
import { headOf, type Head } from '../http/head';
import type { Host } from '../http/hosts';
import { Meter } from '../http/meter';
import { POLICIES } from '../http/policies';
import type { Reply } from '../ports';
import type { Take } from '../ingest/classify/verdict';
import { needsOneReply } from '../stored/coverage';
import { ingest } from '../ingest/ingest';
import { Refusal } from '../ingest/validate';
import { requestFor } from '../stored/sources';
import { withSource, type StoredDownload } from '../stored/stored-download';
import type { SourceHealth } from './source-health';

const LONGEST_SILENCE_MS = 300_000;
/** A Blob shows no progress, and should take about a second. */
const BLOB_PATIENCE_MS = 4000;
/** A browser hands over megabytes at once. Under a speed limit they are taken in parts of this many seconds. */
const PART_SECONDS = 0.1;

export type Purpose =
  /** Bytes that are needed. */
  | 'fetch'
  /** A sample of the file's end before splitting it: do ranges work, and is the length right? */
  | 'probe'
  /** The same sample once every byte is in hand: is the file longer, or has it changed meanwhile? */
  | 'end-check'
  | 'seam-check';

export interface RequestPlan {
  purpose: Purpose;
  source: number;
  asked?: Range;
  /** The bytes that no other connection should fetch. */
  claim: Range;
  /** Its reply is taken whole: see `FileRequest.blobLength`. */
  asBlob?: boolean;
  /** The slow request that this one races. */
  rival?: RangeRequest;
  /** It asks for the rest of the file under a speed limit, and is held back by being read slowly. */
  paced?: boolean;
  /** Its reply has come already, when the link was checked. */
  isHeld?: boolean;
}

export interface EndedRequest {
  request: RangeRequest;
  error?: unknown;
}

/** What a connection needs from, and tells, the download that it works for. */
export interface RequestOwner {
  readonly speedLimit: number;
  accept(request: RangeRequest, take: Take): boolean;
  mustReadOn(request: RangeRequest): boolean;
  /** Pays for bytes under the speed limits, and returns how long to wait. A negative count is a refund. */
  charge(bytes: number): number;
  /** Resolves when this source's earlier Blobs are stored. Its next one waits until `done` has resolved. */
  blobTurn(source: number, done: Promise<void>): Promise<void>;
  onRead(bytes: number): void;
  onBodyEnd(request: RangeRequest, position: number): void;
  onStored(request: RangeRequest, gained: number): void;
}

/** One request of one download, from asking to the last byte stored. */
export class RangeRequest {
  readonly purpose: Purpose;
  readonly source: number;
  readonly asked?: Range;
  readonly round: number;
  readonly asBlob: boolean;
  readonly paced: boolean;
  readonly isHeld: boolean;
  readonly rival?: RangeRequest;
  /** Bytes past its claim were stored before it was made, so the download is being resumed. */
  readonly fillsGap: boolean;
  private claimed: Range;
  position: number;
  startedAt: number;
  meter: Meter;
  gained = 0;
  status?: number;
  head?: Head;
  take?: Take;
  /** Its reply was accepted and is being read. */
  delivering = false;
  usedResolvedUrl = false;
  /** It waits for its turn under a speed limit. */
  paying = false;
  /** It was ended from outside. */
  stopped = false;
  /** Another request was sent for all that it had left. */
  replaced = false;
  private reserve?: Signal;
  private prepaid = 0;
  /** Its headers may come long before any of its body. */
  private answer?: Reply;
  private turn?: Promise<void>;
  private endTurn?: () => void;
  private readonly controller = new AbortController();

  constructor(
    private readonly context: Context,
    private readonly stored: StoredDownload,
    private readonly owner: RequestOwner,
    readonly host: Host,
    readonly health: SourceHealth,
    plan: RequestPlan,
  ) {
    this.purpose = plan.purpose;
    this.source = plan.source;
    this.asked = plan.asked;
    this.claimed = plan.claim;
    this.asBlob = Boolean(plan.asBlob);
    this.paced = Boolean(plan.paced);
    this.isHeld = Boolean(plan.isHeld);
    this.rival = plan.rival;
    this.fillsGap = stored.download.stored.some(({ end }) => end > plan.claim.end);
    this.round = health.round;
    this.position = plan.claim.start;
    this.startedAt = context.clock.now();
    this.meter = new Meter(this.startedAt);
  }

  get claim(): Range {
    return this.claimed;
  }

  get from(): Source {
    return this.stored.download.sources[this.source] as Source;
  }

  /** Where its reply ends, if it is read to the end. */
  get reach(): number {
    return this.take?.end ?? (this.take?.whole ? Infinity : (this.asked?.end ?? Infinity));
  }

  /** Its reply is on its way. A Blob is accepted only once all of it has come. */
  get works(): boolean {
    return this.delivering || (this.asBlob && this.status === 206);
  }

  /** It reads past its claim, since the file is not safe without it. */
  get runsOn(): boolean {
    return this.isReserve || this.owner.mustReadOn(this);
  }

  /** At the end of its claim it is left open and unread, in case the link stops working. */
  get isReserve(): boolean {
    return this.reserve !== undefined;
  }

  get isResting(): boolean {
    return this.isReserve && this.position >= this.claim.end + this.context.tuning.overlap;
  }

  /** It brings the rest of the file, from a link that may give no other reply. */
  get isLastHope(): boolean {
    return this.delivering && (this.asked?.end ?? Infinity) === Infinity && this.health.link.mayBeSpent;
  }

  /** It is known that its bytes cannot be asked for again, or not without a second reading. */
  get cannotResume(): boolean {
    const { isRefusing } = this.health.link;
    return (
      Boolean(this.take?.whole) ||
      (this.delivering && (isRefusing || needsOneReply(this.stored.download, this.from)))
    );
  }

  /** The link has gone on refusing other requests since it gave this reply. */
  get seemsLastReply(): boolean {
    const { link, oneConnection, failures } = this.health;
    return this.delivering && link.isRefusing && (oneConnection || (!link.isReusable && failures > 2));
  }

  get mustNotStop(): boolean {
    return this.cannotResume || this.isLastHope || (this.delivering && this.health.oneConnection);
  }

  reclaim(range: Range): void {
    this.claimed = range;
    this.replaced = range.end <= Math.max(this.position, range.start) && range.end < this.reach;
  }

  keepInReserve(): void {
    if (this.asked?.end === Infinity && !this.asBlob) this.reserve ??= new Signal(this.context.clock);
  }

  /** It then reads on or ends, like any other request. */
  endReserve(): void {
    this.reserve?.notify();
    this.reserve = undefined;
  }

  stop(): void {
    this.stopped = true;
    this.endReserve();
    this.controller.abort(ABORTED);
  }

  async run(): Promise<void> {
    if (this.asBlob)
      this.turn = this.owner.blobTurn(this.source, new Promise((resolve) => (this.endTurn = resolve)));
    try {
      await this.prepay();
      await this.receive(await this.request());
    } finally {
      this.endTurn?.();
      if (this.prepaid) this.owner.charge(-this.prepaid);
      if (this.delivering) this.host.countDelivery(-1);
      this.controller.abort(ABORTED);
    }
  }

  /** Each connection's buffers swallow megabytes, so a short range is held back before it is asked for. */
  private async prepay(): Promise<void> {
    const { asked, claim } = this;
    const { total = Infinity } = this.stored.download;
    const length = asked ? Math.min(asked.end, total) - asked.start : Infinity;
    if (length === Infinity || claim.end === Infinity || this.paced) return;
    // A file of unknown length may be far shorter than the range: it waits its turn, and pays as it arrives.
    this.prepaid = total === Infinity ? 0 : length;
    const wait = this.owner.charge(this.prepaid);
    if (wait <= 0) return;
    this.paying = true;
    await sleep(this.context.clock, wait, this.controller.signal);
    this.paying = false;
    this.controller.signal.throwIfAborted();
  }

  private async request(): Promise<Reply> {
    const { clock, http } = this.context;
    const { download } = this.stored;
    const source = download.sources[this.source] as Source;
    const url = (!this.health.viaLink && source.resolvedUrl) || source.url;
    this.usedResolvedUrl = url !== source.url;
    this.startedAt = clock.now();
    const wanted = this.asked
      ? `bytes ${this.asked.start} to ${this.asked.end === Infinity ? 'the end' : this.asked.end}`
      : 'all';
    // An address that a redirect gave may be signed in its path.
    this.stored.log(
      `Asking for ${wanted} of ${maskedOf(source.url)}${this.usedResolvedUrl ? ` at ${hostOf(url)}` : ''}`,
    );
    const { start = 0, end = Infinity } = this.asked ?? {};
    const blobLength = this.asBlob ? Math.min(end, download.total ?? end) - start : undefined;
    const silenceMs = this.asBlob
      ? BLOB_PATIENCE_MS
      : Math.min(LONGEST_SILENCE_MS, POLICIES.range.silenceMs * 2 ** this.health.setbacks.stalls);
    const { speedLimit } = this.owner;
    const request = {
      ...requestFor(download, source, url, this.asked, this.controller.signal),
      blobLength,
      // A range with an end is held back by waiting before it is asked for.
      bytesPerSecond:
        speedLimit < Infinity && (!this.prepaid || !source.ranges || source.ranges === 'whole')
          ? speedLimit
          : undefined,
    };
    const held = this.isHeld ? http.held.take(source.url) : undefined;
    if (held) this.controller.signal.addEventListener('abort', held.hangUp);
    const reply = held?.reply ?? (await http.sendNow(request, { ...POLICIES.range, silenceMs }));
    this.status = reply.status;
    this.host.answered();
    if (reply.header('ratelimit') ?? reply.header('x-ratelimit-limit')) this.host.countsRequests();
    this.health.answered(clock.now() - this.startedAt);
    this.stored.log(`Reply ${reply.status} (${reply.route}) for ${wanted}${describeHeaders(reply)}`);
    return reply;
  }

  private receive(reply: Reply): Promise<void> {
    const { clock, tuning } = this.context;
    // A reply that is streamed after all may take long.
    if (!reply.slice) this.endTurn?.();
    this.answer = reply;
    if (this.rival) this.expectSameAsRival(this.rival, reply);
    const partSize = (): number => Math.max(KiB, Math.ceil(this.owner.speedLimit * PART_SECONDS));
    return ingest(this.context, this.stored, {
      asked: this.asked,
      source: this.source,
      onHead: (head) => (this.head = head),
      reply: { ...reply, read: inSmallParts(recycling(reply), partSize) },
      accept: (take) => {
        this.take = take;
        this.health.accepted(this.usedResolvedUrl, this.startedAt);
        this.noteResolvedUrl(reply);
        if (!this.owner.accept(this, take)) return false;
        this.position = take.offset;
        this.meter = new Meter(clock.now());
        this.delivering = true;
        this.host.countDelivery(1);
        return true;
      },
      stopAt: () => (this.runsOn ? Infinity : this.claim.end + tuning.overlap),
      onRead: (position, bytes) => this.count(position, bytes) ?? (reply.slice && this.turn),
      rest: () => (this.isResting ? this.reserve?.wait() : undefined),
      onBodyEnd: (position) => this.owner.onBodyEnd(this, position),
      onStored: (gained) => {
        this.gained += gained;
        this.owner.onStored(this, gained);
      },
    });
  }

  /** Until a first reply has been accepted, only this keeps a used link's notice from winning a race as the file. */
  private expectSameAsRival(rival: RangeRequest, reply: Reply): void {
    const head = headOf(reply);
    if (head.status >= 300 || this.stored.download.version) return;
    const others = rival.answer && rival.answer.status < 300 ? headOf(rival.answer) : undefined;
    if ((others?.total ?? others?.length) !== (head.total ?? head.length))
      throw new Refusal({ kind: 'ask', problem: { kind: 'changed', evidence: 'length' } }, head);
  }

  private noteResolvedUrl({ url, singleUse }: Reply): void {
    const { download } = this.stored;
    const source = download.sources[this.source] as Source;

    const resolvedUrl =
      url === source.url || singleUse || source.resolvesAnew || url.startsWith('data:') ? undefined : url;
    const resolvesAnew = source.resolvesAnew || (singleUse && url !== source.url) || undefined;
    if (resolvedUrl !== source.resolvedUrl || resolvesAnew !== source.resolvesAnew)
      this.stored.note(withSource(download, this.source, { resolvedUrl, resolvesAnew }));
  }

  private count(position: number, bytes: number): Promise<void> | undefined {
    const { clock } = this.context;
    this.position = position;
    this.meter.add(clock.now(), bytes);
    this.host.received(bytes);
    this.owner.onRead(bytes);
    const unpaid = Math.max(0, bytes - this.prepaid);
    this.prepaid -= bytes - unpaid;
    const wait = unpaid && this.owner.charge(unpaid);
    return wait > 0 ? sleep(clock, wait, this.controller.signal) : undefined;
  }
}

function describeHeaders(reply: Reply): string {
  return ['content-range', 'content-length', 'etag', 'last-modified', 'content-encoding', 'retry-after']
    .map((name) => (reply.header(name) ? `; ${name}: ${reply.header(name)?.slice(0, 80)}` : ''))
    .join('');
}

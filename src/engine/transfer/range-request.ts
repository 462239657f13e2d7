import { hostOf, maskedOf, sameOrigin } from '../../model/link';
import type { Range } from '../../model/range';
import type { SourceHealth } from './source-health';
import type { Context } from '../context';
import type { Host } from '../http/hosts';
import { ingest } from '../verify/ingest';
import { isGzipName } from '../verify/classify/content';
import type { Take } from '../verify/classify/verdict';
import { Meter } from '../http/meter';
import type { FileRequest, Reply } from '../ports';
import type { Download, Source } from '../../model/download';
import { withSource, type StoredDownload } from '../verify/stored-download';
import { sleep } from '../../model/waiting';

export type Purpose =
  /** Bytes that are needed. */
  | 'fetch'
  /** A look at the file's end before splitting it: do ranges work, and is the length right? */
  | 'probe'
  /** The same look once every byte is in hand: is the file longer, or has it changed meanwhile? */
  | 'end-check'
  | 'seam-check';

export interface RequestPlan {
  purpose: Purpose;
  source: number;
  asked?: Range;
  /** The bytes that no other connection should fetch. */
  claim: Range;
}

/** What a connection needs from, and tells, the download that it works for. */
export interface RequestOwner {
  accept(request: RangeRequest, take: Take): boolean;
  /** Pays for bytes under the speed limits, and returns how long to wait. */
  charge(bytes: number): number;
  onRead(bytes: number): void;
  onStored(request: RangeRequest, gained: number): void;
}

/** One request of one download, from asking to the last byte stored. */
export class RangeRequest {
  readonly purpose: Purpose;
  readonly source: number;
  readonly asked?: Range;
  readonly round: number;
  claim: Range;
  position: number;
  startedAt: number;
  meter: Meter;
  gained = 0;
  status?: number;
  take?: Take;
  /** Its reply was accepted and is being read. */
  delivering = false;
  usedPin = false;
  /** It waits for its turn under a speed limit. */
  paying = false;
  /** Since when it has been waiting on the network, if it is. */
  silentSince?: number;
  /** Why it was ended from outside. */
  stopped?: 'released' | 'stalled';
  private prepaid = 0;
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
    this.claim = plan.claim;
    this.round = health.round;
    this.position = plan.claim.start;
    this.startedAt = context.clock.now();
    this.meter = new Meter(this.startedAt);
  }

  stop(reason: 'released' | 'stalled'): void {
    this.stopped ??= reason;
    this.controller.abort();
  }

  async run(): Promise<void> {
    try {
      await this.prepay();
      await this.receive(await this.request());
    } finally {
      if (this.delivering) this.host.delivering--;
      this.controller.abort();
    }
  }

  /** Socket buffers swallow megabytes, so a limit that the server can see must hold back the requests themselves. */
  private async prepay(): Promise<void> {
    const { asked, claim } = this;
    const { total = Infinity } = this.stored.download;
    const length = asked ? Math.min(asked.end, total) - asked.start : Infinity;
    if (length === Infinity || claim.end === Infinity) return;
    this.prepaid = length;
    const wait = this.owner.charge(length);
    if (wait <= 0) return;
    this.paying = true;
    await sleep(this.context.clock, wait, this.controller.signal);
    this.paying = false;
    this.controller.signal.throwIfAborted();
  }

  private async request(): Promise<Reply> {
    const { clock, network } = this.context;
    const { download } = this.stored;
    const source = download.sources[this.source] as Source;
    const url = (!this.health.viaLink && source.pinned) || source.url;
    this.usedPin = url !== source.url;
    this.silentSince = this.startedAt = clock.now();
    const wanted = this.asked
      ? `bytes ${this.asked.start} to ${this.asked.end === Infinity ? 'the end' : this.asked.end}`
      : 'all';
    // An address that a redirect gave may be signed in its path.
    this.stored.log(
      `Asking for ${wanted} of ${maskedOf(source.url)}${this.usedPin ? ` at ${hostOf(url)}` : ''}`,
    );
    const reply = await network.request(
      requestFor(download, source, url, this.asked, this.controller.signal),
    );
    this.status = reply.status;
    this.host.reached();
    this.health.latencyMs = clock.now() - this.startedAt;
    this.stored.log(`Reply ${reply.status} (${reply.route}) for ${wanted}${describeHeaders(reply)}`);
    return reply;
  }

  private receive(reply: Reply): Promise<void> {
    const { clock, tuning } = this.context;
    const read = async (): ReturnType<Reply['read']> => {
      this.silentSince = clock.now();
      return reply.read().finally(() => (this.silentSince = undefined));
    };
    return ingest(this.context, this.stored, {
      asked: this.asked,
      source: this.source,
      drift: this.health.drift,
      reply: { ...reply, header: (name) => reply.header(name), read },
      accept: (take) => {
        this.take = take;
        this.pin(reply);
        if (!this.owner.accept(this, take)) return false;
        this.position = take.offset;
        this.meter = new Meter(clock.now());
        this.delivering = true;
        this.host.delivering++;
        return true;
      },
      stopAt: () => this.claim.end + tuning.overlap,
      onRead: (position, bytes) => this.count(position, bytes),
      onStored: (gained) => {
        this.gained += gained;
        this.owner.onStored(this, gained);
      },
    });
  }

  private pin({ url, singleUse }: Reply): void {
    const { download } = this.stored;
    const source = download.sources[this.source] as Source;
    this.health.viaLink = false;
    if (this.usedPin) this.health.pinWorked = true;
    const pinned =
      url === source.url || singleUse || source.neverPin || url.startsWith('data:') ? undefined : url;
    const neverPin = source.neverPin || (singleUse && url !== source.url) || undefined;
    if (pinned !== source.pinned || neverPin !== source.neverPin)
      this.stored.note(withSource(download, this.source, { pinned, neverPin }));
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

export function requestFor(
  download: Download,
  source: Source,
  url: string,
  range: Range | undefined,
  signal: AbortSignal,
): FileRequest {
  return {
    url,
    range,
    signal,
    headers: url === source.url || sameOrigin(url, source.url) ? source.headers : undefined,
    keepEncoding: isGzipName(download.name),
    wantsAllHeaders: source.needsHeaders,
  };
}

function describeHeaders(reply: Reply): string {
  return ['content-range', 'content-length', 'etag', 'last-modified', 'content-encoding', 'retry-after']
    .map((name) => (reply.header(name) ? `; ${name}: ${reply.header(name)?.slice(0, 80)}` : ''))
    .join('');
}

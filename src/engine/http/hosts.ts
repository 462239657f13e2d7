import type { Politeness } from '../../model/download';
import { hostOf } from '../../model/link';
import { ruleFor, type Settings } from '../../model/settings';
import { Signal, type Clock } from '../../lib/waiting';
import { backoffMs, BACKOFFS } from './policies';
import { PolitenessGate } from './politeness';

const FIRST_CONNECTIONS = 6;
const TRIAL_MS = 1500;
const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 300_000;
/** More connections must bring this share of the speed that they could at best. */
const LEAST_GAIN = 0.4;
/** Bytes a millisecond on each connection, above which this device is more likely the limit than the host. */
const AMPLE = 3500;
/** Connections that each bring this many parts in a trial are mostly waiting for replies, and none waits long for another. */
const PARTS_EACH = 2;
/** A download that has just left is most likely followed by another, which needs its connection. */
const RECENT_MS = 1000;

/** Whoever holds connections; it is notified when one comes free or is wanted back. */
export type HostUser = Pick<Signal, 'notify'>;

/** The connections to one host, shared by every download. */
export class Host {
  /** The host asked for quiet until then. */
  private quietUntil = 0;
  /** It could not be reached, and no further download should try before then. */
  private downUntil = 0;
  private arriving = 0;
  private lastArrivalAt = -Infinity;
  private failures = 0;
  private allowed: number;
  private lastRequestAt = -Infinity;
  private readonly held = new Map<HostUser, number>();
  private readonly wanting = new Set<HostUser>();
  private crowd = { users: 0, at: 0 };

  private readonly gate: PolitenessGate;
  /** The bytes that have arrived since a moment, and what held before the last step up. */
  private trial: {
    since: number;
    bytes: number;
    /** How many parts of files have arrived whole. */
    parts?: number;
    before?: { allowed: number; speed: number };
    fellShort?: true;
  } = {
    since: -Infinity,
    bytes: 0,
  };
  private nextTrial = { at: 0, pauseMs: FIRST_PAUSE_MS };
  private announcesLimit = false;
  private wasRefused = false;
  private wasHeard = false;

  constructor(
    private readonly url: string,
    private readonly clock: Clock,
    private readonly settings: () => Settings,
    private readonly firstConnections = FIRST_CONNECTIONS,
  ) {
    this.allowed = firstConnections;
    this.gate = new PolitenessGate(clock);
  }

  get holdUntil(): number {
    return this.quietUntil;
  }

  /** It is neither down nor asking for quiet. */
  get isAvailable(): boolean {
    return Math.max(this.downUntil, this.quietUntil) <= this.clock.now();
  }

  /** Connections on which a file is arriving. */
  get delivering(): number {
    return this.arriving;
  }

  get isShared(): boolean {
    return this.held.size > 1;
  }

  /** A file has only just stopped arriving, so the host may still count its connection. */
  get justDelivered(): boolean {
    return this.clock.now() - this.lastArrivalAt < RECENT_MS;
  }

  get limit(): number {
    return Math.min(this.allowed, this.most);
  }

  /** When the next request may start. */
  get readyAt(): number {
    return Math.max(this.holdUntil, this.lastRequestAt + this.delayMs);
  }

  /** What a host rule puts between two requests. */
  get delayMs(): number {
    return ruleFor(this.settings(), this.url)?.delayMs ?? 0;
  }

  private get most(): number {
    return ruleFor(this.settings(), this.url)?.connections || this.settings().connectionsPerHost;
  }

  private get active(): number {
    let active = 0;
    for (const count of this.held.values()) active += count;
    return active;
  }

  /** Takes a connection if this user's turn has come; otherwise it is notified when that may have changed. */
  open(user: HostUser, politeness?: Politeness): boolean {
    if (politeness && !this.gate.admits(user, politeness)) return false;
    const now = this.clock.now();
    const own = this.held.get(user) ?? 0;
    const behind = [...this.wanting].some((other) => (this.held.get(other) ?? 0) < own);
    const kept = now - this.crowd.at < RECENT_MS ? this.crowd.users - 1 : 0;
    if (this.active >= this.limit || now < this.readyAt || behind || (own > 0 && own >= this.limit - kept)) {
      const starts = !this.wanting.has(user);
      this.wanting.add(user);
      if (starts && own === 0) for (const holder of this.held.keys()) holder.notify();
      return false;
    }
    this.wanting.delete(user);
    this.held.set(user, own + 1);
    this.lastRequestAt = now;
    if (politeness) this.gate.opened(user);
    if (this.held.size > kept) this.crowd = { users: this.held.size, at: now };
    return true;
  }

  close(user: HostUser): void {
    this.gate.closed(user);
    const own = (this.held.get(user) ?? 0) - 1;
    if (own < 0) return;
    if (own) this.held.set(user, own);
    else this.held.delete(user);
    for (const other of this.wanting) other.notify();
  }

  stopWanting(user: HostUser): void {
    this.gate.left(user);
    if (this.wanting.delete(user)) for (const other of this.wanting) other.notify();
  }

  /** The user holds the most connections, and there are too many, or another download has none. */
  shouldGiveBack(user: HostUser): boolean {
    if (this.gate.keepsOthersOut(user)) return true;
    const own = this.held.get(user) ?? 0;
    if (own < 2 || own < Math.max(...this.held.values())) return false;
    // It takes a second connection to learn that a link works twice, and so that its download can safely stop.
    const least = own > 3 ? 2 : 1;
    const starving = [...this.wanting].some((other) => (this.held.get(other) ?? 0) < least);
    return this.active > this.limit || (starving && this.active >= this.limit);
  }

  unreached(): void {
    const now = this.clock.now();
    if (now >= this.downUntil)
      this.downUntil = now + backoffMs(BACKOFFS.unreachedHost, ++this.failures, this.clock.random());
  }

  get hasAnswered(): boolean {
    return this.wasHeard;
  }

  answered(): void {
    this.wasHeard = true;
    this.downUntil = this.failures = 0;
  }

  countDelivery(change: 1 | -1): void {
    this.arriving += change;
    this.lastArrivalAt = this.clock.now();
  }

  askedForQuiet(ms: number): void {
    this.quietUntil = Math.max(this.quietUntil, this.clock.now() + ms);
    this.refused();
  }

  /** The host turned away a connection that is still counted as open. */
  refused(): void {
    this.allowed = Math.max(
      1,
      Math.min(this.limit, this.delivering ? this.active - 1 : Math.ceil(this.limit / 2)),
    );
    this.wasRefused = true;
    this.trial.before = undefined;
    this.postponeTrial();
  }

  /** Counts bytes that arrived, and doubles the connections of large files for as long as each step pays. */
  received(bytes: number): void {
    const now = this.clock.now();
    const { since, before, fellShort, parts = 0 } = this.trial;
    this.trial.bytes += bytes;
    if (now - since < TRIAL_MS) return;
    const speed = this.trial.bytes / (now - since);
    const isMeasured = now - since < 2 * TRIAL_MS;
    this.trial = { since: now, bytes: 0 };
    const isInDemand =
      ((parts / (now - since) >= (PARTS_EACH * this.limit) / TRIAL_MS && !this.limitsRequests) ||
        (this.active >= this.limit && this.held.size < this.active)) &&
      speed < AMPLE * this.active;
    const fallsShort =
      before && speed < before.speed * (1 + LEAST_GAIN * (this.allowed / before.allowed - 1));
    // Slow handshakes or a busy moment can hide a gain, so the first poor result is only reason to look again.
    if (fallsShort && !fellShort) this.trial = { ...this.trial, before, fellShort: true };
    else if (fallsShort) {
      this.allowed = before.allowed;
      this.postponeTrial();
    } else if (isMeasured && isInDemand && this.allowed < this.most && now >= this.nextTrial.at) {
      this.trial.before = { allowed: this.allowed, speed };
      // After a refusal the host's own limit is near.
      this.allowed = Math.min(this.most, this.wasRefused ? this.allowed + 1 : 2 * this.allowed);
      for (const user of this.wanting) user.notify();
    }
  }

  /** A file that comes in many quick parts, such as a video, counts as a large one. */
  partArrived(): void {
    this.trial.parts = (this.trial.parts ?? 0) + 1;
  }

  /** It announces a limit on requests. */
  countsRequests(): void {
    this.announcesLimit = true;
  }

  get limitsRequests(): boolean {
    return this.announcesLimit || this.delayMs > 0;
  }

  /** Forgets failures that were most likely this device's. A pause that the host asked for stays. */
  forgive(): void {
    this.downUntil = this.failures = 0;
    if (!this.held.size && this.holdUntil < this.clock.now())
      this.allowed = Math.max(this.allowed, this.firstConnections);
  }

  private postponeTrial(): void {
    const { at, pauseMs } = this.nextTrial;
    const now = this.clock.now();
    // Refusals that come together count as one.
    if (now >= at) this.nextTrial = { at: now + pauseMs, pauseMs: Math.min(4 * pauseMs, LONGEST_PAUSE_MS) };
  }
}

export class Hosts {
  private readonly hosts = new Map<string, Host>();

  constructor(
    private readonly clock: Clock,
    private readonly settings: () => Settings,
    private readonly firstConnections?: number,
  ) {}

  of(url: string): Host {
    const name = hostOf(url);
    const host =
      this.hosts.get(name) ??
      new Host(
        new URL(url).host ? new URL('/', url).href : 'data:,',
        this.clock,
        this.settings,
        this.firstConnections,
      );
    this.hosts.set(name, host);
    return host;
  }

  forgive(): void {
    for (const host of this.hosts.values()) host.forgive();
  }

  /** Waits for a connection to the URL's host, and returns what gives it back. */
  async connect(url: string, signal: AbortSignal, politeness?: Politeness): Promise<() => void> {
    const host = this.of(url);
    const user = new Signal(this.clock);
    signal.addEventListener('abort', user.notify);
    try {
      for (signal.throwIfAborted(); !host.open(user, politeness); signal.throwIfAborted())
        await user.wait(host.readyAt > this.clock.now() ? host.readyAt - this.clock.now() : RECENT_MS);
    } finally {
      host.stopWanting(user);
      signal.removeEventListener('abort', user.notify);
    }
    return () => host.close(user);
  }
}

import { awaitsHash, type Download } from '../../model/download';
import type { Live } from '../../model/live';
import { isUnderWay, type StatusEvent } from '../../model/status';
import { Signal } from '../../lib/waiting';
import type { Context } from '../context';
import { SLEEP_MS } from '../http/policies';
import type { Listener } from '../ports';
import { TransferMemory } from '../transfer/source-health';
import { Transfer } from '../transfer/transfer';
import { finishHash } from '../stored/hashing';
import { nextToStartEarly } from './early-start';
import { holdIn, holdOn } from './hold';
import type { DownloadEdit, Tasks } from './tasks';
import { nextInLine, type Outlook } from './next-in-line';
import { byOrder } from './queue';

const TICK_MS = 500;
/** A download that has heard nothing for this long leaves its slot to another host. */
const SILENT_MS = 4000;
/** After this long, a host with several slots gives one up to a host with none. */
const TURN_MS = 3000;
/** Small files give up their slot while they are stored. This limits how many do so at once, for each slot but one. */
const SLOTLESS = 16;
const HASH_RETRY_MS = 30_000;

interface Running {
  transfer?: Transfer;
  line: string | undefined;
  since: number;
  /** It has stalled before, so its link is not one that works only once. */
  hasStalled: boolean;
  /** It is a small file that has arrived, and is only being stored and checked. */
  hasArrived?: boolean;
  /** When it had its first reply, if it started early. */
  answeredAt?: number;
}

type Slotted = Running & { download: Download };

/** Decides which downloads run. */
export class Scheduler {
  private readonly running = new Map<string, Running>();
  private readonly memories = new Map<string, TransferMemory>();
  private hashing = false;
  private retriedLast = false;
  /** The download that runs ahead of its turn, with no slot. */
  private early?: Download;

  private cancelTick?: () => void;
  private duePump?: Promise<void>;
  private wasOpen?: boolean;
  private stopped = false;

  constructor(
    private readonly context: Context,
    private readonly tasks: Tasks,
    private readonly listener: Listener,
  ) {}

  live(): Live[] {
    return [...this.running.values()].flatMap(({ transfer }) => transfer?.live() ?? []);
  }

  /** A running download looks at its record now, and not only at its next tick. */
  nudge(key: string): void {
    this.running.get(key)?.transfer?.nudge();
  }

  /** Whatever waits tries at once, unless its host asked for the wait. */
  wake(): void {
    this.context.http.hosts.forgive();
    for (const memory of this.memories.values()) memory.forgive();
    const { queue } = this.tasks;
    for (const { key, status } of queue.all())
      if (status.problem && status.problem.kind !== 'rate-limited') queue.wait(key, 0);
    for (const { transfer } of this.running.values()) transfer?.nudge();
    this.pump();
  }

  roomFreed(): void {
    for (const key of this.tasks.queue.withoutRoom) this.tasks.queue.wait(key, 0);
  }

  /** The user has dealt with these: their past failures no longer count. */
  forget(keys: readonly string[]): void {
    for (const key of keys) this.memories.delete(key);
    this.context.http.hosts.forgive();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.cancelTick?.();
    await this.tasks.close();
  }

  /** One pump for all the downloads that arrive or end together. */
  readonly pumpSoon = (): void => {
    this.duePump ??= Promise.resolve().then(() => {
      this.duePump = undefined;
      this.pump();
    });
  };

  readonly pump = (): void => {
    if (this.stopped) return;
    const { tasks } = this;
    this.keepTicking(tasks.queue.size + tasks.running.size > 0);
    if (tasks.locked) return;
    for (const key of tasks.queue.forced) {
      const download = tasks.queue.get(key);
      if (download && this.isDue(download)) this.start(download);
    }
    const open = this.followHolds();
    if (tasks.locked) return;
    const slots = open ? this.context.settings().downloadsAtOnce : 0;
    for (;;) {
      const slotted = this.slotted();
      const next = this.next(open, slotted);
      const isNewHost =
        next !== undefined && !slotted.some(({ line }) => line === tasks.queue.lineName(next.key));
      const counted = isNewHost ? withoutSilent(slotted, slots) : slotted;
      const isFull = counted.length >= slots && slotsOf(counted).size >= slots;
      if (this.early && !isFull && (!next || byOrder(this.early, next) < 0)) {
        // Its turn has come.
        this.early = undefined;
        continue;
      }
      const chosen = isFull ? this.nextPart(open, slotted, slots) : next;
      if (!chosen) {
        this.makeRoom(slotted, slots, isNewHost);
        return this.lookAhead(open && slotsOf(slotted).size <= slots);
      }
      this.retriedLast = chosen.status.retryAt !== undefined;
      this.start(chosen);
    }
  };

  /** One download at a time may start early. If it cannot safely stop once it has its answer, it takes a slot. */
  private lookAhead(mayStart: boolean): void {
    const { queue } = this.tasks;
    if (this.early) {
      const running = this.running.get(this.early.key);
      const task = this.tasks.running.get(this.early.key);
      if (!running || !task?.stored.download.version) return;
      const now = this.context.clock.now();
      if (running.transfer?.canYield) task.abort();
      else if (now - (running.answeredAt ??= now) > TURN_MS) this.early = undefined;
    } else if (mayStart && !queue.withoutRoom.size) {
      this.early = nextToStartEarly(queue, this.context.settings(), (download) => this.isDue(download));
      if (this.early) this.start(this.early);
    }
  }

  /** The running downloads that take up a slot. */
  private slotted(): Slotted[] {
    let slotless = SLOTLESS * (this.context.settings().downloadsAtOnce - 1);
    const slotted: Slotted[] = [];
    this.running.forEach(({ hasArrived, transfer, line, since, hasStalled }, key) => {
      if (key === this.early?.key || (hasArrived && slotless-- > 0)) return;
      const download = this.tasks.running.get(key)?.stored.download;
      if (download && !this.tasks.queue.forced.has(key))
        slotted.push({ transfer, line, since, hasStalled, download });
    });
    return slotted;
  }

  private makeRoom(all: Slotted[], slots: number, forNewHost: boolean): void {
    if (all.length <= slots && !forNewHost) return;
    const slotted = withoutSilent(all, slots);
    const now = this.context.clock.now();
    const isOverfull = slotsOf(slotted).size > slots;
    if (!isOverfull && !forNewHost) return;
    const resumable = slotted
      .filter(
        ({ transfer, hasStalled, download }) => transfer?.canYield || (hasStalled && !download.stored.length),
      )
      .sort(lastFirst);
    const sharesHost = (entry: Slotted): boolean =>
      slotted.some((other) => slotOf(other.download) !== slotOf(entry.download) && other.line === entry.line);
    const yielding = isOverfull
      ? resumable[0]
      : resumable.find((entry) => sharesHost(entry) && now - entry.since > TURN_MS);
    if (yielding) this.tasks.running.get(yielding.download.key)?.abort();
  }

  /** With every slot taken, a group that has one may still run more of its parts. */
  private nextPart(open: boolean, slotted: Slotted[], slots: number): Download | undefined {
    if (!slotted.some(({ download }) => download.isPart) || slotsOf(slotted).size > slots) return undefined;
    const sharing = slotsOf(slotted.filter(({ download }) => download.isPart));
    return this.next(open, slotted, (download) => sharing.has(slotOf(download)));
  }

  private next(
    open: boolean,
    slotted: Slotted[],
    fits?: (download: Download) => boolean,
  ): Download | undefined {
    const { queue } = this.tasks;
    const outlook: Outlook = {
      open,
      slotted,
      isDue: (download) => fits?.(download) !== false && this.isDue(download),
      hash: (download) => this.start(download),
    };
    // Retries take turns with first tries, or enough failing links would hold the slots for ever.
    const isUntried = (download: Download): boolean =>
      download.status.retryAt === undefined && outlook.isDue(download);
    const untried = this.retriedLast
      ? nextInLine(this.context, queue, { ...outlook, isDue: isUntried })
      : undefined;
    return untried ?? nextInLine(this.context, queue, outlook);
  }

  private isDue({ key }: Download): boolean {
    return !this.tasks.running.has(key) && !this.tasks.queue.isWaiting(key);
  }

  private start(download: Download): void {
    const { key } = download;
    if (awaitsHash(download)) {
      if (this.hashing) return;
      this.hashing = true;
      void this.tasks.start(download, async (stored, signal) => {
        await finishHash(this.context, stored, signal).catch(() => this.tasks.queue.wait(key, HASH_RETRY_MS));
        this.hashing = false;
        this.roomFreed();
      });
      return;
    }

    const memory = this.memories.get(key) ?? new TransferMemory();
    this.memories.set(key, memory);
    const running: Running = {
      line: this.tasks.queue.lineName(key),
      since: this.context.clock.now(),
      hasStalled: download.status.problem?.kind === 'stalled',
    };
    this.running.set(key, running);
    void this.tasks.start(download, async (stored, signal) => {
      running.transfer = new Transfer(this.context, stored, memory, () => {
        running.hasArrived = true;
        this.pumpSoon();
      });
      await running.transfer.run(signal);
      this.running.delete(key);
      if (this.early?.key === key) this.early = undefined;
      if (!isUnderWay(stored.download.status)) this.memories.delete(key);
    });
  }

  /** Marks the queue as waiting while a setting holds it, and unmarks it afterwards. Returns whether it may run. */
  private followHolds(): boolean {
    const { tasks } = this;
    const hold = holdOn(this.context);
    const open = !hold;
    if (open && this.wasOpen) return true;
    this.wasOpen = open;
    const stale = (download: Download): boolean =>
      !awaitsHash(download) &&
      // What cannot resume is left to finish.
      !this.running.get(download.key)?.transfer?.cannotResume &&
      holdIn(download.status.problem) !== (tasks.queue.forced.has(download.key) ? undefined : hold);
    const keys = tasks.queue
      .all()
      .flatMap((download) =>
        stale(download) && !tasks.running.get(download.key)?.isExclusive ? download.key : [],
      );
    const event: StatusEvent = hold ? { type: 'wait', problem: { kind: hold } } : { type: 'requeue' };
    const mark: DownloadEdit = (download) =>
      tasks.queue.get(download.key) && stale(download) ? { event } : undefined;
    // A store that fails is tried again at the next tick, not at once.
    if (keys.length)
      void tasks.command(({ edit }) =>
        edit(keys, mark).catch(() => new Signal(this.context.clock).wait(TICK_MS)),
      );
    return open;
  }

  private keepTicking(busy: boolean): void {
    if (busy === Boolean(this.cancelTick)) return;
    this.listener.busy(busy);
    this.cancelTick?.();
    this.cancelTick = undefined;
    const { clock } = this.context;
    const schedule = (): void => {
      // Only the time of day is sure to go on while the device sleeps.
      const due = clock.date() + TICK_MS;
      this.cancelTick = clock.after(TICK_MS, () => {
        schedule();
        if (clock.date() - due < SLEEP_MS) return this.pump();
        for (const { transfer } of this.running.values()) transfer?.reconnect();
        this.wake();
      });
    };
    if (busy) schedule();
  }
}

/**
 * A silent download does not count against another host. One on its first try cannot be stopped if it then answers,
 * which would exceed the limit: so only one such is left out, and none where the limit is one download at a time.
 */
function withoutSilent(slotted: Slotted[], slots: number): Slotted[] {
  const silent = slotted.filter(({ transfer }) => (transfer?.silentMs ?? 0) >= SILENT_MS).sort(lastFirst);
  const safe = silent.filter(({ transfer, hasStalled }) => hasStalled || transfer?.canYield);
  const firstTry = slots > 1 ? silent.find((entry) => !safe.includes(entry)) : undefined;
  return slotted.filter((entry) => entry !== firstTry && !safe.includes(entry));
}

const lastFirst = (a: Slotted, b: Slotted): number => byOrder(b.download, a.download);

/** The parts of one file share a slot. */
function slotOf({ key, isPart, groups }: Download): string {
  return (isPart && groups[0]) || key;
}

function slotsOf(slotted: readonly Slotted[]): Set<string> {
  return new Set(slotted.map(({ download }) => slotOf(download)));
}

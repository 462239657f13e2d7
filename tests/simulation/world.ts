import { startEngine, type Engine } from '../../src/engine/engine';
import type { Tuning } from '../../src/engine/ports';
import { DEFAULT_TUNING } from '../../src/engine/tuning';
import type { Download } from '../../src/model/download';
import { ProblemError } from '../../src/model/problem';
import { networkOn, type Wire } from './fake-network';
import { FakeTime } from './fake-time';
import { Disk, storeOn } from './memory-store';
import { nodeHashers } from './node-hashers';
import { Random } from './random';

/** A new one each time: a shared one would keep every crashed engine in memory. */
const never = () => new Promise<void>(() => {});

/** The real engine on a fake clock, network and store. */
export class World {
  readonly time = new FakeTime();
  readonly disk = new Disk();
  readonly random: Random;
  readonly wire: Wire;
  /** What the tabs were last told. */
  readonly shown = new Map<string, Download>();
  engine?: Engine;
  /** The chance of a crash at each access to the network or the store, and of a commit that fails. */
  crashChance = 0;
  storeFailureChance = 0;
  leastWriteMs = 0;
  crashes = 0;
  isOffWifi = false;
  hashedBytes = 0;
  busy = false;
  /** How far the time of day is off. */
  dateOffset = 0;

  private life = { over: true };

  constructor(
    seed: number,
    wire: Pick<Wire, 'servers'> & Partial<Wire>,
    private readonly tuning: Tuning = DEFAULT_TUNING,
  ) {
    this.random = new Random(seed);
    this.wire = {
      hidden: false,
      latencyMs: () => 10,
      pace: () => ({ bytes: 65_536, ms: 30 }),
      requests: [],
      ...wire,
    };
  }

  async start(): Promise<Engine> {
    this.boot();
    await this.time.runUntil(() => Boolean(this.engine), 60_000);
    return this.engine!;
  }

  /** Nothing of the old engine ever runs again, and a new one starts a moment later. */
  crash(): void {
    this.crashes++;
    this.life.over = true;
    this.shown.clear();
    this.busy = false;
    this.engine = undefined;
    for (const request of this.wire.requests) request.open = false;
    this.time.after(this.random.int(1, 3000), () => this.boot());
  }

  /** Lets time pass until a command has been answered. */
  async perform<T>(command: (commands: Engine['commands']) => Promise<T>): Promise<T> {
    let answered = false;
    const answer = command(this.engine!.commands).finally(() => (answered = true));
    answer.catch(() => {});
    if (!(await this.time.runUntil(() => answered, 600_000))) throw new Error('A command was never answered');
    return answer;
  }

  /** Runs until the download is complete or needs the user, and returns it as stored, with its status spread in. */
  async settle(url: string, ms = 3_600_000) {
    await this.time.runUntil(() => this.isSettled(url), ms);
    const download = this.disk.downloads.get(url)!;
    return { ...download, ...download.status };
  }

  isSettled(url: string): boolean {
    const { state, retryAt } = this.disk.downloads.get(url)?.status ?? {};
    const isSettled = state === 'complete' || state === 'saved' || (state === 'blocked' && !retryAt);
    return isSettled && this.engine !== undefined && (this.shown.get(url)?.status.state ?? state) === state;
  }

  logOf(url: string): string {
    const entries = this.disk.logs.get(url) ?? [];
    return entries.map(({ at, text }) => `${(at - entries[0]!.at) / 1000} ${text}`).join('\n');
  }

  private boot(): void {
    const life = (this.life = { over: false });
    const { time, random } = this;
    const survive = () => {
      if (!life.over && this.crashChance && random.chance(this.crashChance)) this.crash();
      return life.over ? never() : undefined;
    };
    const store = storeOn(this.disk, (writes) => {
      if (!writes || life.over) return survive();
      if (random.chance(this.storeFailureChance))
        throw new ProblemError({ kind: 'storage-failed', detail: 'cut' }, true);
      return new Promise<void>((resolve) => time.after(this.leastWriteMs + random.int(0, 8), resolve)).then(
        survive,
      );
    });
    const clock = {
      now: () => time.now,
      date: () => time.now + this.dateOffset,
      random: random.next,
      after: (ms, action) => time.after(ms, () => life.over || action()),
    };
    const ports = {
      clock,
      store,
      network: networkOn(this.wire, time, survive),
      createHasher: this.createHasher,
      isOffWifi: () => this.isOffWifi,
      tuning: this.tuning,
    };
    const listener = {
      changed: (download) => void (life.over || this.shown.set(download.key, download)),
      removed: (keys) => keys.forEach((key) => this.shown.delete(key)),
      settingsChanged() {},
      busy: (busy) => void (life.over || (this.busy = busy)),
    };
    void startEngine(ports, listener).then((engine) => life.over || (this.engine = engine));
  }

  private readonly createHasher = nodeHashers((length) => (this.hashedBytes += length));
}

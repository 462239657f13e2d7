import { createApp } from '../../../src/app/app';
import type { App, Question } from '../../../src/app/interface/app';
import type { AppPorts } from '../../../src/app/ports';
import { startService, type Service } from '../../../src/app/service/service';
import { localLocks } from '../../../src/lib/locks';
import type { Clock } from '../../../src/lib/waiting';
import type { News } from '../../../src/model/command';
import { ProblemError } from '../../../src/model/problem';
import { memoryAdditions } from '../../../src/storage/memory/additions';
import { memoryWritten } from '../../../src/storage/memory/written';
import { networkOn, type Wire } from '../fake-network';
import { FakeTime } from '../fake-time';
import { Disk, storeOn } from '../memory-store';
import { nodeHashers } from '../node-hashers';
import type { Random } from '../random';
import { HOST, type Host } from './host';
import type { UserFiles } from './user-files';

const TUNING = { overlap: 64, chunk: 65_536, minRange: 4096, window: 2 ** 22, bridge: 3000 };

/** One run of the page or of the service. Once it is over, nothing that it waits for ever comes. */
interface Life {
  over: boolean;
}

const never = () => new Promise<never>(() => {});

/** The real app and service on a fake clock, network, storage and disk. The page crashes alone, or with the service. */
export class Computer {
  readonly time = new FakeTime();
  readonly disk = new Disk();
  readonly wire: Wire;
  app?: App;
  /** The chance of a crash at each access to the network, the storage or a folder. */
  crashChance = 0;
  /** Counts the writes to storage that have begun. */
  writes = 0;
  answer: (question: Question) => boolean = () => false;

  private page: Life = { over: true };
  private worker: Life = { over: true };
  private service!: Promise<Service>;
  private hear: ((news: News) => void)[] = [];
  private readonly written = memoryWritten();
  private readonly additions = memoryAdditions();
  private readonly createHasher = nodeHashers();

  constructor(
    private readonly random: Random,
    host: Host,
    private readonly files: UserFiles,
    private readonly log: (event: string) => void,
  ) {
    this.wire = {
      servers: { [HOST]: host.serve },
      hidden: false,
      relayed: true,
      latencyMs: () => random.int(1, 200),
      pace: () => ({ bytes: random.pick([3000, 400_000]), ms: random.int(1, 150) }),
      requests: [],
    };
  }

  start(): void {
    if (this.worker.over) this.startWorker();
    if (this.page.over && !this.worker.over) this.startPage();
  }

  crash(): void {
    const withWorker = this.random.chance(0.6);
    this.log(withWorker ? 'everything crashes' : 'the page crashes');
    this.page.over = true;
    this.app = undefined;
    this.hear = [];
    if (withWorker) {
      this.worker.over = true;
      for (const request of this.wire.requests) request.open = false;
    }
    this.time.after(this.random.int(1, 3000), () => this.start());
  }

  /** Comes before and after each access. A write takes time, so that other work can come between. */
  private pauseFor(life: Life): (writes?: boolean) => Promise<void> | undefined {
    const survive = () => {
      if (!life.over && this.crashChance && this.random.chance(this.crashChance)) this.crash();
      return life.over ? never() : undefined;
    };
    return (writes) =>
      writes && !life.over
        ? new Promise<void>((resolve) => this.time.after(this.random.int(0, 8), resolve)).then(() => {
            this.writes++;
            return survive();
          })
        : survive();
  }

  private clockFor(life: Life): Clock {
    const { time } = this;
    return {
      now: () => time.now,
      date: () => time.now,
      random: this.random.next,
      after: (ms, action) => time.after(ms, () => life.over || action()),
    };
  }

  private startWorker(): void {
    const life = (this.worker = { over: false });
    const pause = this.pauseFor(life);
    this.service = startService({
      clock: this.clockFor(life),
      storage: storeOn(this.disk, pause),
      createHasher: this.createHasher,
      createSend: () => networkOn(this.wire, this.time, pause).request,
      news: (news) => life.over || this.hear.forEach((listener) => listener(structuredClone(news))),
      tuning: TUNING,
    });
  }

  private startPage(): void {
    const life = (this.page = { over: false });
    const pause = this.pauseFor(life);
    const slow = <Methods extends object>(methods: Methods) =>
      Object.fromEntries(
        Object.entries(methods).map(([name, method]) => [
          name,
          async (...args: unknown[]) => (await pause(true), method(...args)),
        ]),
      ) as Methods;
    const send = async (name: keyof Service['commands'], input: unknown) => {
      await pause(true);
      const service = await this.service;
      try {
        return structuredClone(await service.commands[name](structuredClone(input) as never));
      } catch (error) {
        if (error instanceof ProblemError) throw error;
        throw new ProblemError({ kind: 'internal', detail: String(error) });
      } finally {
        service.flush();
        await pause(true);
      }
    };
    const app = createApp({
      service: {
        send: send as AppPorts['service']['send'],
        onNews: (listener) => void (life.over || this.hear.push(listener)),
        isRunning: async () => true,
        savesItself: false,
      },
      storage: storeOn(this.disk, pause),
      destinations: this.files.destinations(slow(this.written), async () => pause(true)),
      additions: slow(this.additions),
      ask: async (question) => (await pause(true), this.answer(question)),
      clock: this.clockFor(life),
      locks: localLocks(),
    });
    // It may have crashed while it was being made.
    if (life.over) return;
    this.app = app;
    void app.queries.list({});
    void app.commands.saveFinished({});
  }
}

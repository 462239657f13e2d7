import { unusable } from '../formats/unusable';
import { Mutex } from '../lib/waiting';
import type { EngineCommands, Performers, Targets } from '../model/command';
import type { Download } from '../model/download';
import type { JobCommands } from '../model/jobs/commands';
import type { Group, JobKind } from '../model/jobs/group';
import type { RecordReader } from '../storage/records';
import type { JobDriver } from './driver';

export type Drivers = { [Kind in JobKind]: JobDriver<Extract<Group, { kind: Kind }>> };

/** The commands that may name downloads and jobs together. */
export type RowCommands = Performers<Pick<EngineCommands, 'pause' | 'resume' | 'remove' | 'wake'>>;

/** Gives each command to the drivers of the jobs that it names, and to the engine for their downloads. */
export class Dispatch {
  /** As the tabs were last told, which a full storage may have kept from being stored. */
  private readonly jobs = new Map<string, Group>();
  private readonly mutex = new Mutex();

  constructor(
    private readonly drivers: Drivers,
    private readonly engine: RowCommands,
  ) {}

  async run(records: Pick<RecordReader, 'groups'>): Promise<void> {
    this.groupsChanged((await records.groups()).filter(({ id }) => !this.jobs.has(id)));
    for (const driver of this.all) await driver.run();
  }

  readonly commands: RowCommands & Performers<JobCommands> = {
    pause: (input) =>
      this.inTurn(async () => {
        for (const [driver, ids] of this.named(input.targets)) await driver.pause(ids);
        await this.engine.pause(input);
      }),

    resume: (input) =>
      this.inTurn(async () => {
        await this.engine.resume(input);
        for (const [driver, ids] of this.named(input.targets)) await driver.resume(ids, input.only);
      }),

    remove: (input) =>
      this.inTurn(() =>
        this.named(input.targets).reduce(
          (deleteRecords, [driver, ids]) =>
            () =>
              driver.remove(ids, deleteRecords),
          () => this.engine.remove(input),
        )(),
      ),

    wake: (input) => {
      for (const driver of this.all) driver.wake?.();
      return this.engine.wake(input);
    },

    refresh: async ({ id, ...how }) => this.withJob(id, (driver, job) => driver.refresh(job, how)),
    leftOut: async ({ id }) => this.withJob(id, (driver, job) => driver.leftOut(job)),
  };

  /** Runs `work` while no row is being paused, resumed or removed. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.mutex.run(work);
  }

  groupsChanged(groups: readonly Group[]): void {
    for (const group of groups) this.jobs.set(group.id, group);
  }

  groupsRemoved(ids: readonly string[]): void {
    for (const id of ids) this.jobs.delete(id);
  }

  downloadChanged(download: Download): void {
    for (const driver of this.all) driver.downloadChanged?.(download);
  }

  async stop(): Promise<void> {
    for (const driver of this.all) await driver.stop();
  }

  private get all(): JobDriver[] {
    return Object.values(this.drivers);
  }

  private named(targets: Targets): [JobDriver, string[]][] {
    const ids = targets === 'all' ? [...this.jobs.keys()] : (targets.groups ?? []);
    return Object.entries<JobDriver>(this.drivers)
      .map(([kind, driver]): [JobDriver, string[]] => [
        driver,
        ids.filter((id) => this.jobs.get(id)?.kind === kind),
      ])
      .filter(([, own]) => own.length > 0);
  }

  private withJob<T>(id: string, work: (driver: JobDriver, job: Group) => T): T {
    const job = this.jobs.get(id);
    if (!job) throw unusable('This download has been removed. Add its link again.');
    return work(this.drivers[job.kind], job);
  }
}

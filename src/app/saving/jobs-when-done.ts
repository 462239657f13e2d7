import { UNWATCHED } from '../../lib/content';
import { isVideo, stateOfGroup, type Group } from '../../model/jobs/group';
import { ChangedError } from '../../model/read-errors';
import { save } from '../../save/save';
import { arrivingJob, streamedNameOf } from './arriving-job';
import { mendsItself, takeFailure } from './failure';
import type { WhenDonePorts } from './when-done';

interface Running {
  group: Group;
  latest: Group;
  stop: AbortController;
  onComplete?(group: Group): void;
}

/** Runs the saves that follow a collection or a video. The wish is on the group, so they begin again after a crash. */
export class JobsWhenDone {
  private readonly running = new Map<string, Running>();
  private isStopped = false;

  constructor(private readonly ports: Omit<WhenDonePorts, 'isRule'>) {}

  changed(group: Group): void {
    const running = this.running.get(group.id);
    if (running) {
      running.latest = group;
      if (!mayGoOn(group) || listingOf(group) !== listingOf(running.group))
        running.stop.abort(new ChangedError());
      else if (stateOfGroup(group) === 'complete') running.onComplete?.(group);
    } else if (mayGoOn(group) && !this.isStopped) void this.run(group).catch(console.warn);
  }

  removed(id: string): void {
    const running = this.running.get(id);
    if (!running) return;
    running.latest = running.group;
    running.stop.abort(new ChangedError());
  }

  stop(): void {
    this.isStopped = true;
    for (const { stop } of this.running.values()) stop.abort(new ChangedError());
  }

  private async run(group: Group): Promise<void> {
    const running: Running = { group, latest: group, stop: new AbortController() };
    this.running.set(group.id, running);
    try {
      if (await this.saveOnce(running))
        return await (await this.ports.commands()).saveJobWhenDone({ id: group.id, isAsked: false });
    } finally {
      running.stop.abort();
      this.running.delete(group.id);
    }
    // An unchanged record would fail in the same way.
    if (running.latest !== group) this.changed(running.latest);
  }

  /** True where the wish is spent: the file was handed over or cancelled, or only the user can make one. */
  private async saveOnce(running: Running): Promise<boolean> {
    const { group } = running;
    const { signal } = running.stop;
    const complete = new Promise<Group>((resolve) => (running.onComplete = resolve));
    if (stateOfGroup(group) === 'complete') running.onComplete?.(group);
    const { storage, onChange, destination } = this.ports;
    const commands = await this.ports.commands();
    try {
      if (stateOfGroup(group) === 'saved') return true;
      const entry = await arrivingJob({ storage, onChange, signal }, group, complete);
      await save({ storage, saved: commands.saved }, [entry], destination, { ...UNWATCHED, signal });
      return true;
    } catch (error) {
      return !signal.aborted && !mendsItself(await takeFailure({ storage, commands }, error));
    }
  }
}

/** One file that needs the user ends the save only once the others have arrived. */
function mayGoOn(group: Group): boolean {
  return Boolean(group.saveWhenDone) && stateOfGroup(group) !== 'blocked';
}

/** A video's files are chosen only once it is complete. */
function listingOf(group: Group): string {
  const { addedAt, listedAt, tally } = group;
  return [streamedNameOf(group), addedAt, ...(isVideo(group) ? [] : [listedAt, tally.files])].join();
}

import { safeName } from '../../formats/files/file-name';
import { arrivingFiles } from '../../jobs/entries/arriving-files';
import { UNWATCHED } from '../../lib/content';
import { stateOfGroup, type Group } from '../../model/jobs/group';
import { ChangedError } from '../../model/read-errors';
import { save } from '../../save/save';
import { zipEntry } from '../../save/zip';
import { mendsItself, takeFailure } from './failure';
import type { WhenDonePorts } from './when-done';

interface Running {
  group: Group;
  latest: Group;
  stop: AbortController;
}

/** A stream makes one file and no folder, so a collection is saved as a ZIP that grows as its files finish. */
export class CollectionsWhenDone {
  private readonly running = new Map<string, Running>();
  private isStopped = false;

  constructor(private readonly ports: Omit<WhenDonePorts, 'isRule'>) {}

  changed(group: Group): void {
    const running = this.running.get(group.id);
    if (running) {
      running.latest = group;
      if (!mayGoOn(group) || listingOf(group) !== listingOf(running.group))
        running.stop.abort(new ChangedError());
    } else if (mayGoOn(group) && !this.isStopped) void this.run(group).catch(console.warn);
  }

  stop(): void {
    this.isStopped = true;
    for (const { stop } of this.running.values()) stop.abort(new ChangedError());
  }

  private async run(group: Group): Promise<void> {
    const running: Running = { group, latest: group, stop: new AbortController() };
    this.running.set(group.id, running);
    try {
      if (await this.saveOnce(group, running.stop.signal))
        return await (await this.ports.commands()).saveCollectionWhenDone({ id: group.id, isAsked: false });
    } finally {
      running.stop.abort();
      this.running.delete(group.id);
    }
    // An unchanged record would fail in the same way.
    if (running.latest !== group) this.changed(running.latest);
  }

  /** True where the wish is spent: the ZIP was handed over or cancelled, or only the user can make one. */
  private async saveOnce(group: Group, signal: AbortSignal): Promise<boolean> {
    const { storage, onChange, destination } = this.ports;
    const commands = await this.ports.commands();
    try {
      if (stateOfGroup(group) === 'saved') return true;
      const files = await arrivingFiles({ storage, onChange, signal }, storage, group.id);
      const zip = zipEntry(`${safeName(group.name)}.zip`, files);
      await save({ storage, saved: commands.saved }, [zip], destination, { ...UNWATCHED, signal });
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

function listingOf({ name, addedAt, listedAt, tally }: Group): string {
  return `${name} ${addedAt} ${listedAt} ${tally.files}`;
}

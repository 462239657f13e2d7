import { EVERYTHING, type Destinations, type RememberedFolder } from '../../save/destinations';
import type { Folder } from '../../storage/folder';
import type { List } from '../list/list';
import { folderFor } from '../interface/saving';

/** The folders that finished files go to: one for everything, and one for any job. Await `open` before reading it. */
export class Folders {
  all: RememberedFolder[] = [];
  private opening?: Promise<void>;

  constructor(
    private readonly context: { destinations: Destinations; list: List },
    private readonly onChange: () => void,
  ) {
    context.destinations.onChange(() => void this.read());
  }

  open(): Promise<void> {
    return (this.opening ??= this.read().catch((error: unknown) => {
      this.opening = undefined;
      throw error;
    }));
  }

  /** Where a job's files go, or without one where single files go. */
  of(job?: string): RememberedFolder | undefined {
    return folderFor(this.all, job);
  }

  /** Whether the permission has lapsed for one of these jobs, which then shows. */
  async lapsed(jobs: (string | undefined)[]): Promise<boolean> {
    const now = await this.context.destinations.remembered();
    const hasLapsed = jobs.some((job) => folderFor(now, job)?.granted === false);
    if (hasLapsed) this.take(now);
    return hasLapsed;
  }

  /** False when the user cancels. */
  async choose(job = EVERYTHING): Promise<boolean> {
    const { destinations, list } = this.context;
    const folder = await destinations.pickFolder();
    if (!folder) return false;
    await Promise.all([this.open(), list.open()]);
    const alike = this.all.filter((other) => other.folder.id === folder.id);
    // A job that picks its folder again stays where it is in it.
    const own = alike.find(({ key }) => key === job);
    await destinations.remember(job, folder, own ? own.shared : alike.length > 0);
    // A removed job's folder is kept in case it is added again, but must not outrank a newer choice.
    const hasRow = (id: string): boolean =>
      list.groups.has(id) && !list.removals.some(({ groups }) => groups.includes(id));
    for (const { key } of job === EVERYTHING ? this.all : [])
      if (key !== EVERYTHING && !hasRow(key)) await destinations.remember(key);
    await this.read();
    return true;
  }

  async share(folder: Folder, jobs: readonly string[]): Promise<void> {
    for (const job of jobs) await this.context.destinations.remember(job, folder, true);
    await this.read();
  }

  async forget(job = EVERYTHING): Promise<void> {
    await this.context.destinations.remember(job);
    await this.read();
  }

  async allow({ folder }: RememberedFolder): Promise<void> {
    await this.context.destinations.allow(folder);
    await this.read();
  }

  private async read(): Promise<void> {
    this.take(await this.context.destinations.remembered());
  }

  private take(all: RememberedFolder[]): void {
    this.all = all;
    this.onChange();
  }
}

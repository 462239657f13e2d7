import { destinations, pickFolder } from './destinations';
import { EVERYTHING, type RememberedFolder } from '../../save/destinations';
import { library } from '../state/library.svelte';
import type { Folder } from '../../storage/folder';

/** The folders that finished files go to: one for everything, and one for any group. */
class Folders {
  all: RememberedFolder[] = $state.raw([]);
  /** Some file could not be saved by itself, and waits for another try. */
  stuck = $state(false);

  constructor() {
    destinations.onChange(() => this.refresh());
  }

  /** Where a group's files go, or without one where single files go. */
  of(group = EVERYTHING): RememberedFolder | undefined {
    return this.all.find(({ key }) => key === group) ?? this.all.find(({ key }) => key === EVERYTHING);
  }

  async refresh(): Promise<void> {
    this.all = await destinations.remembered();
  }

  /** Whether the permission has lapsed for one of these groups, which then shows. */
  async lapsed(groups: (string | undefined)[]): Promise<boolean> {
    const now = await destinations.remembered();
    const hasLapsed = now.some(
      ({ key, granted }) => !granted && groups.some((id) => this.of(id)?.key === key),
    );
    if (hasLapsed) this.all = now;
    return hasLapsed;
  }

  /** Call it on a click. False when the user cancels. */
  async choose(group = EVERYTHING): Promise<boolean> {
    const folder = await pickFolder();
    if (!folder) return false;
    const others = this.all.filter(({ key }) => key !== group);
    const alike = others.map((other) => other.folder.id === folder.id);
    const own = this.all.find(({ key }) => key === group);
    // A group that picks its folder again stays where it is in it.
    const isAgain = own?.folder.id === folder.id;
    await destinations.remember(group, folder, isAgain ? own.shared : alike.includes(true));
    // A removed group's folder is kept in case it is added again, but must not outrank a newer choice.
    for (const { key } of group === EVERYTHING ? this.all : [])
      if (key !== EVERYTHING && !library.groups.has(key)) await destinations.remember(key);
    await this.refresh();
    return true;
  }

  async share(folder: Folder, groups: readonly string[]): Promise<void> {
    for (const group of groups) await destinations.remember(group, folder, true);
    await this.refresh();
  }

  async forget(key: string): Promise<void> {
    await destinations.remember(key);
    await this.refresh();
  }

  /** Call it on a click. */
  async restore({ folder }: RememberedFolder): Promise<void> {
    await destinations.allow(folder);
    await this.refresh();
  }
}

export const folders = new Folders();

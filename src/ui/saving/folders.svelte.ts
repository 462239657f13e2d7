import { pickFolder } from '../../save/pickers';
import { EVERYTHING, readFolders, storeFolder, type StoredFolder } from '../../save/folder-store';
import { library } from '../state/library.svelte';

export interface Folder extends StoredFolder {
  /** False once the permission has lapsed, as it does when the last tab closes. */
  granted: boolean;
}

const WRITING = { mode: 'readwrite' } as const;

/** The folders that finished files go to: one for everything, and one for any group. */
class Folders {
  all: Folder[] = $state.raw([]);
  /** Some file could not be saved by itself, and waits for another try. */
  stuck = $state(false);
  readonly #channel = new BroadcastChannel('keepbytes-folders');

  constructor() {
    this.#channel.onmessage = () => this.refresh();
  }

  /** Where a group's files go, or without one where single files go. */
  of(group = EVERYTHING): Folder | undefined {
    return this.all.find(({ key }) => key === group) ?? this.all.find(({ key }) => key === EVERYTHING);
  }

  async refresh(): Promise<void> {
    this.all = await readWithPermissions();
  }

  /** Whether the permission has lapsed for one of these groups, which then shows. */
  async lapsed(groups: (string | undefined)[]): Promise<boolean> {
    const now = await readWithPermissions();
    const hasLapsed = now.some(
      ({ key, granted }) => !granted && groups.some((id) => this.of(id)?.key === key),
    );
    if (hasLapsed) this.all = now;
    return hasLapsed;
  }

  /** Call it on a click. False when the user cancels. */
  async choose(group = EVERYTHING): Promise<boolean> {
    const handle = await pickFolder();
    if (!handle) return false;
    const others = this.all.filter(({ key }) => key !== group);
    const alike = await Promise.all(others.map((other) => other.handle.isSameEntry(handle)));
    const own = this.all.find(({ key }) => key === group);
    // A group that picks its folder again stays where it is in it.
    const isAgain = own && (await own.handle.isSameEntry(handle));
    await storeFolder(group, handle, isAgain ? own.shared : alike.includes(true));
    // A removed group's folder is kept in case it is added again, but must not outrank a newer choice.
    for (const { key } of group === EVERYTHING ? this.all : [])
      if (key !== EVERYTHING && !library.groups.has(key)) await storeFolder(key);
    await this.#changed();
    return true;
  }

  async share(handle: FileSystemDirectoryHandle, groups: readonly string[]): Promise<void> {
    for (const group of groups) await storeFolder(group, handle, true);
    await this.#changed();
  }

  async forget(key: string): Promise<void> {
    await storeFolder(key);
    await this.#changed();
  }

  /** Call it on a click. */
  async restore({ handle }: Folder): Promise<void> {
    await handle.requestPermission(WRITING);
    await this.#changed();
  }

  #changed(): Promise<void> {
    this.#channel.postMessage('changed');
    return this.refresh();
  }
}

async function readWithPermissions(): Promise<Folder[]> {
  return Promise.all(
    (await readFolders()).map(async (folder) => ({
      ...folder,
      granted: (await folder.handle.queryPermission(WRITING)) === 'granted',
    })),
  );
}

export const folders = new Folders();

import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { safeName } from '../formats/files/file-name';
import type { Group } from '../model/jobs/group';
import type { ListedFile } from '../model/jobs/listing';
import { together } from '../lib/waiting';
import { isAsSeen, type Seen } from './may-destroy';
import { folded } from '../formats/files/paths';

/** What a collection's folder should hold, and the paths that the host has dropped since. */
export interface Picks {
  files: Pick<ListedFile, 'url' | 'path' | 'size' | 'checksum'>[];
  gone: string[];
  /** Listed paths that the user left unticked. */
  declined?: string[];
}

interface Schema extends DBSchema {
  subfolders: { key: string; value: { group: string; name: string } };
  picks: { key: string; value: Picks };
  seen: { key: [group: string, path: string]; value: Seen };
}

let opening: Promise<IDBPDatabase<Schema>> | undefined;

/** By group id. It outlasts the group's row, as the folder does. */
function open(): Promise<IDBPDatabase<Schema>> {
  return (opening ??= openDB<Schema>('keepbytes-collections', 1, {
    upgrade(db) {
      db.createObjectStore('subfolders', { keyPath: 'group' });
      db.createObjectStore('picks');
      db.createObjectStore('seen', { keyPath: ['group', 'path'] });
    },
    terminated: () => (opening = undefined),
  }));
}

/** The group's name, with a number where another group has had that name. It keeps it from then on. */
export async function subfolderOf({ id, name }: Pick<Group, 'id' | 'name'>): Promise<string> {
  const db = await open();
  const known = await db.get('subfolders', id);
  if (known) return known.name;
  const { store } = db.transaction('subfolders', 'readwrite');
  const others = (await store.getAll()).filter(({ group }) => group !== id);
  const taken = new Set(others.map((other) => folded(other.name)));
  let [number, free] = [1, safeName(name)];
  while (taken.has(folded(free))) free = `${safeName(name)} (${++number})`;
  await store.put({ group: id, name: free });
  return free;
}

export async function readPicks(group: string): Promise<Picks> {
  return (await (await open()).get('picks', group)) ?? { files: [], gone: [] };
}

export async function storePicks(group: string, picks: Picks): Promise<void> {
  await (await open()).put('picks', picks, group);
}

export async function readSeen(group: string, path?: string): Promise<Seen[]> {
  return (await open()).getAll(
    'seen',
    path === undefined ? IDBKeyRange.bound([group], [group, []]) : [group, path],
  );
}

/** A file that KeepBytes wrote stays its own when it is seen again unchanged. */
export const storeSeen = together(async (files: Seen[]) => {
  const { store, done } = (await open()).transaction('seen', 'readwrite');
  const note = async (file: Seen): Promise<void> => {
    if (file.own || !isAsSeen(file, await store.get([file.group, file.path]))) await store.put(file);
  };
  // Saving is the way out of a full quota. Without the record, a later update only asks before it replaces.
  await Promise.all([done, ...files.map(note)]).catch(() => undefined);
});

export { open as openCollections };

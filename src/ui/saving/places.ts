import type { Download } from '../../model/download';
import type { Group } from '../../model/group';
import { readMembers } from '../../store/reads';
import { database } from '../state/database';
import { library } from '../state/library.svelte';
import { folders } from './folders.svelte';
import { pathsOf, prefixIn } from './group-paths';

export interface Place {
  root: FileSystemDirectoryHandle;
  path: string;
}

/** Working out a group's paths reads all its members, so it is done once for all its files. */
const knownPaths = new Map<string, { stamp: string; paths: Promise<Map<string, string[]>> }>();

/** Where a finished download goes by itself. `everywhere`: its row and each of its groups have a place. */
export async function placesOf(download: Download): Promise<{ places: Place[]; everywhere: boolean }> {
  const own = download.listed ? [ownPlaces(download)] : [];
  const inGroups = await Promise.all(download.groups.map((id) => placesInGroup(download.url, id)));
  const lists = [...own, ...inGroups];
  return { places: lists.flat(), everywhere: lists.every((list) => list.length > 0) };
}

function ownPlaces({ path, name }: Download): Place[] {
  const folder = folders.of();
  return folder?.granted ? [{ root: folder.handle, path: path ?? name }] : [];
}

async function placesInGroup(url: string, id: string): Promise<Place[]> {
  const group = library.groups.get(id);
  const folder = folders.of(id);
  // A reaped site is exported as a whole, and keeps its originals.
  if (!group || group.crawl || !folder?.granted) return [];
  const paths = (await pathsInGroup(group)).get(url) ?? [];
  return paths.map((path) => ({ root: folder.handle, path: prefixIn(folder, group) + path }));
}

function pathsInGroup({ id, addedAt, tally }: Group): Promise<Map<string, string[]>> {
  const stamp = `${addedAt} ${tally.files}`;
  const known = knownPaths.get(id);
  if (known?.stamp === stamp) return known.paths;
  const paths = readMembers(database, id).then(pathsOf);
  knownPaths.set(id, { stamp, paths });
  paths.catch(() => knownPaths.delete(id));
  return paths;
}

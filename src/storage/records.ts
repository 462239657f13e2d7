import type { ChecksumList, ListOrigin, PieceHashes } from '../model/checksum';
import type { Download } from '../model/download';
import type { Group, Member } from '../model/jobs/group';
import type { LogEntry } from '../model/live';
import type { Removal } from '../model/removal';
import type { Settings } from '../model/settings';
import type { DownloadState } from '../model/status';

/** Everything about downloads but their bytes. Lists are in no order, unless one is named. */
export interface RecordReader {
  settings(): Promise<Settings>;
  /** In the order of `keys`. */
  downloads(keys: readonly string[]): Promise<(Download | undefined)[]>;
  /** Listed or not. */
  downloadsIn(states: readonly DownloadState[]): Promise<Download[]>;
  /** The downloads that have a row of their own. */
  listed(): Promise<Download[]>;
  /** The downloads for which `hasWorkLeft` holds. */
  working(): Promise<Download[]>;
  /** Of every download. */
  keys(): Promise<string[]>;
  groups(): Promise<Group[]>;
  /** By key and then path. With `key`, only the places of that download in the group. */
  members(group: string, key?: string): Promise<Member[]>;
  pieces(key: string): Promise<PieceHashes | undefined>;
  log(key: string): Promise<LogEntry[]>;
  /** Oldest first. */
  checksumLists(): Promise<ChecksumList[]>;
  /** The same lists without their checksums. */
  checksumOrigins(): Promise<ListOrigin[]>;
  /** Those that can still be undone. */
  removals(): Promise<Removal[]>;
}

/** The downloads of these rows and groups, each once. */
export async function downloadsOf(
  records: RecordReader,
  { keys, groups }: Pick<Removal, 'keys' | 'groups'>,
): Promise<Download[]> {
  const members = await Promise.all(groups.map((id) => records.members(id)));
  const all = new Set([...keys, ...members.flat().map(({ key }) => key)]);
  return (await records.downloads([...all])).filter((download) => download !== undefined);
}

import type { ChecksumList, PieceHashes } from '../../model/checksum';
import { hasWorkLeft, type Download } from '../../model/download';
import type { Group, Member } from '../../model/jobs/group';
import type { LogEntry } from '../../model/live';
import type { Removal } from '../../model/removal';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings';
import type { Batch } from '../batch';
import type { RecordReader } from '../records';
import { groupsAfter, talliedGroups, talliedKeys } from '../tally';
import { inKeyOrder, tableIn } from './tables';

/** Records are never changed in place, so they are kept and handed out without being copied. */
export class Records {
  readonly downloads = new Map<string, Download>();
  readonly pieces = new Map<string, PieceHashes>();
  readonly logs = new Map<string, LogEntry[]>();
  readonly groups = new Map<string, Group>();
  /** By group, key and path. */
  readonly members = new Map<string, Map<string, Map<string, Member>>>();
  readonly removals = new Map<string, Removal>();
  settings: Settings = DEFAULT_SETTINGS;
  checksumLists: ChecksumList[] = [];

  /** Returns the groups that it changed. */
  apply(batch: Batch): Group[] {
    const replaced = talliedKeys(batch).flatMap((key) => this.downloads.get(key) ?? []);
    const stored = new Map(talliedGroups(batch, replaced).map((id) => [id, this.groups.get(id)]));
    const groups = groupsAfter(batch, replaced, stored);
    for (const { download, pieces, log } of batch.writes ?? []) {
      this.downloads.set(download.key, download);
      if (pieces) this.pieces.set(download.key, pieces);
      if (log) this.logs.set(download.key, log);
    }
    for (const key of batch.remove ?? [])
      for (const table of [this.downloads, this.pieces, this.logs]) table.delete(key);
    for (const id of batch.removeGroups ?? [])
      for (const table of [this.groups, this.members]) table.delete(id);
    for (const { group, key } of batch.removeMembers ?? []) this.members.get(group)?.delete(key);
    for (const member of batch.members ?? [])
      tableIn(tableIn(this.members, member.group), member.key).set(member.path, member);
    for (const group of groups) this.groups.set(group.id, group);
    this.settings = batch.settings ?? this.settings;
    this.checksumLists =
      batch.checksumLists?.toSorted((one, other) => one.importedAt - other.importedAt) ?? this.checksumLists;
    return groups;
  }

  membersOf(group: string, key?: string): Member[] {
    const byKey = this.members.get(group);
    const places = key === undefined ? inKeyOrder(byKey) : [byKey?.get(key)];
    return places.flatMap(inKeyOrder);
  }

  reader(): RecordReader {
    const where = async (holds: (download: Download) => boolean): Promise<Download[]> =>
      [...this.downloads.values()].filter(holds);
    return {
      settings: async () => this.settings,
      downloads: async (keys) => keys.map((key) => this.downloads.get(key)),
      downloadsIn: (states) => where(({ status }) => states.includes(status.state)),
      listed: () => where(({ listed }) => listed),
      working: () => where(hasWorkLeft),
      keys: async () => [...this.downloads.keys()],
      groups: async () => [...this.groups.values()],
      members: async (group, key) => this.membersOf(group, key),
      pieces: async (key) => this.pieces.get(key),
      log: async (key) => this.logs.get(key) ?? [],
      checksumLists: async () => this.checksumLists,
      checksumOrigins: async () => this.checksumLists.map(({ importedAt, name }) => ({ importedAt, name })),
      removals: async () => [...this.removals.values()],
    };
  }
}

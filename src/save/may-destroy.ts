// The two rules for destroying: one for files on disk, and one for stored bytes. Both are pure.
import type { Download, SavedCopy } from '../model/download';
import { folded } from '../formats/files/paths';

/** A file as it was when it last had the listed bytes. */
export interface Seen {
  group: string;
  path: string;
  /** The path that it stands for, where the browser refused that one. */
  wanted?: string;
  size: number;
  lastModified: number;
  /** KeepBytes wrote it, and so may replace or delete it while it is unchanged. */
  own: boolean;
}

type OnDisk = Pick<File, 'size' | 'lastModified'>;

export const isAsSeen = (file: OnDisk, seen?: Seen): boolean =>
  seen?.size === file.size && seen.lastModified === file.lastModified;

export type FileReason =
  /** The user was shown this very file, and pressed Replace. */
  | { kind: 'agreed' }
  /** A newer version of the file at `path` is about to be written. */
  | { kind: 'newer-version'; path: string }
  /** The host no longer lists `path`. `confirmed` are the paths that the user saw as gone, and agreed to. */
  | { kind: 'gone'; path: string; confirmed: ReadonlySet<string> };

/** Whether a file in a collection's folder may be replaced or deleted. `records` are those under its name. */
export function mayDestroyFile(file: OnDisk, records: readonly Seen[], reason: FileReason): boolean {
  if (reason.kind === 'agreed') return true;
  if (reason.kind === 'gone' && !reason.confirmed.has(reason.path)) return false;
  return records.some(
    (seen) => seen.own && isAsSeen(file, seen) && folded(seen.wanted ?? seen.path) === folded(reason.path),
  );
}

export type BytesReason =
  | {
      kind: 'saved';
      download: Pick<Download, 'status' | 'listed' | 'groups'>;
      copies: readonly Pick<SavedCopy, 'group' | 'confirmed'>[];
    }
  /** In an update that the user confirmed. */
  | { kind: 'update'; change: 'changed' | 'gone' | 'unread'; picked: boolean };

/**
 * Whether stored bytes may go. After a save: the file passed its checks, and every row that lists it has a copy that
 * is known to be on disk. A reaped site's export holds adjusted pages and no copies, so its originals stay.
 * In an update: the host has dropped the file, or the user picked its newer version.
 */
export function mayDropBytes(reason: BytesReason): boolean {
  if (reason.kind === 'update')
    return reason.change === 'gone' || (reason.change === 'changed' && reason.picked);
  const { status, listed, groups } = reason.download;
  const rows = listed ? [undefined, ...groups] : groups;
  return (
    status.state !== 'blocked' &&
    rows.every((row) => reason.copies.some(({ group, confirmed }) => confirmed && group === row))
  );
}

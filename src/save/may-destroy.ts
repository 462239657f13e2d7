// The two rules for destroying: one for files on disk, and one for stored bytes. Both are pure.
import { rowsInNeed } from '../model/asks';
import type { Download, SavedCopy } from '../model/download';
import { folded } from '../lib/folded';
import type { FileState } from '../storage/folder';
import type { WrittenFile } from '../storage/written';

export const isAsSeen = (file: FileState, { seen }: WrittenFile): boolean =>
  seen?.size === file.size && seen.lastModified === file.lastModified;

export type FileReason =
  /** The user was shown this very file, and pressed Replace. */
  | { kind: 'agreed' }
  /** It may be what a failed or crashed write of ours left behind. */
  | { kind: 'cut-short' }
  /** The job is about to write a newer version of its file at `path`. */
  | { kind: 'newer-version'; job?: string; path: string }
  /** The host no longer lists the job's `path`. `confirmed` are the paths that the user saw as gone, and agreed to. */
  | { kind: 'gone'; job: string; path: string; confirmed: ReadonlySet<string> };

/** Whether a file on the user's disk may be replaced or deleted. `records` are those of its folder and path. */
export function mayDestroyFile(
  file: FileState,
  records: readonly WrittenFile[],
  reason: FileReason,
): boolean {
  if (reason.kind === 'agreed') return true;
  if (reason.kind === 'cut-short') return file.size === 0 && records.some(({ begun }) => begun);
  if (reason.kind === 'gone' && !reason.confirmed.has(reason.path)) return false;
  return records.some(
    (record) =>
      record.own &&
      record.job === reason.job &&
      isAsSeen(file, record) &&
      folded(record.wanted ?? record.path) === folded(reason.path),
  );
}

export type BytesReason =
  | {
      kind: 'saved';
      download: Pick<Download, 'status' | 'listed' | 'groups' | 'asks'>;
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
  return (
    reason.download.status.state !== 'blocked' &&
    rowsInNeed(reason.download).every((row) =>
      reason.copies.some(({ group, confirmed }) => confirmed && group === row),
    )
  );
}

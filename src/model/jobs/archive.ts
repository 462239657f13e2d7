import type { RangeSet } from '../../lib/range';
import { isFreed, type Download } from '../download';
import type { Problem } from '../problem';

/** The members that the user picked from a ZIP. */
export interface ArchiveSelection {
  /** Their positions in the directory. */
  members: RangeSet;
  /** A digest of that directory. In any other, the same positions are other files. */
  digest: string;
}

/** What a ZIP holds, as the picker shows it. */
export interface ArchiveListing {
  key: string;
  name: string;
  /** The fetching of the archive that it was read from. */
  fetching: string;
  digest: string;
  members: ArchiveMember[];
  /** What will not be unpacked, each with the reason. */
  leftOut: { path: string; reason: string }[];
  /** The bytes that were read to learn this. */
  directory: RangeSet;
}

export interface ArchiveMember {
  index: number;
  /** Safe, and distinct from every other member's. */
  path: string;
  /** What the archive calls it, where that is not its path. */
  ownPath?: string;
  executable?: boolean;
  size: number;
  crc?: number;
  /** Its date, in milliseconds. */
  modified: number;
  /** Where its header and its packed bytes lie in the archive. */
  start: number;
  end: number;
}

export interface ArchiveCommands {
  /** Makes the job, or gives it another selection, and pauses the archive's own row. Returns the job's id. */
  addArchive(input: {
    key: string;
    fetching: string;
    selection: ArchiveSelection;
    ranges: RangeSet;
    size: number;
  }): string;
  /** Records how a save of that selection ended. With a problem, the job asks the user. */
  archiveSaved(input: { id: string; selection: ArchiveSelection; savedIn?: string; problem?: Problem }): void;
}

export const ARCHIVE_CHANGED: Problem = {
  kind: 'unusable-entry',
  detail: 'The ZIP has changed since these files were picked. Look inside it again.',
};

export const archiveIdOf = (key: string): string => `archive:${key}`;

const ZIP_NAME = /\.(zipx?|[jwea]ar|apk|ipa|whl|npz|nupkg|cbz)$/i;

export function canLookInside(download: Download): boolean {
  return (
    (ZIP_NAME.test(download.name) || /\/(x-)?zip\b/.test(download.version?.type ?? '')) && !isFreed(download)
  );
}

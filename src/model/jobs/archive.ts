import type { RangeSet } from '../../lib/range';
import { isFreed, type Download } from '../download';

/** The members that the user picked from a ZIP. */
export interface ArchiveSelection {
  /** Their positions in the directory. */
  members: RangeSet;
  /** The fetching of the archive whose directory that is. In any other, the same positions are other files. */
  fetching: string;
}

/** What a ZIP holds, as the picker shows it. */
export interface ArchiveListing {
  key: string;
  name: string;
  fetching: string;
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
  size: number;
  /** Where its header and its packed bytes lie in the archive. */
  start: number;
  end: number;
}

export interface ArchiveCommands {
  /** Makes the job, or gives it another selection, and pauses the archive's own row. Returns the job's id. */
  addArchive(input: { key: string; selection: ArchiveSelection; ranges: RangeSet; size: number }): string;
  archiveSaved(input: { id: string; selection: ArchiveSelection }): void;
}

export const archiveIdOf = (key: string): string => `archive:${key}`;

export function canLookInside(download: Download): boolean {
  return (
    (/\.zip$/i.test(download.name) || /\/(x-)?zip\b/.test(download.version?.type ?? '')) && !isFreed(download)
  );
}

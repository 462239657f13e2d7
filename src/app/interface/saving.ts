import type { Problem } from '../../model/problem';
import type { RowId } from '../../model/row';
import type { FolderFailure } from '../../storage/folder';
import type { CollectionEvent, CollectionNotice, CollectionQuestion } from './collections';
import type { ExportNotice } from './exports';

/** In place of a row key, for a save of many rows. */
export const SAVE_ALL = 'all';

export interface SaveRequest {
  row: RowId;
  /**
   * A download goes to a `file` or to the browser's `downloads`, a video to a `file`, and a collection or a site to a
   * `folder` or a `zip`. A collection's folder is remembered, and takes its other files as they finish.
   */
  to: 'file' | 'downloads' | 'folder' | 'zip';
  /** Of an unfinished download: its proven beginning, for another program to go on from. */
  partial?: boolean;
  /** Of a site: its links lead to the saved files. */
  adjustLinks?: boolean;
}

export interface SaveAllRequest {
  /** Of the ZIP, without its extension. */
  name?: string;
  rows: readonly RowId[];
  to: 'folder' | 'zip';
}

/** In a browser, those that pick or allow a place need a click. A save that fails tells so by a notice. */
export interface SavingCommands {
  save(input: SaveRequest): void;
  saveAll(input: SaveAllRequest): void;
  /** In whichever tab it runs. `key` is a row key or `SAVE_ALL`. The row is then not saved again unasked. */
  cancelSave(input: { key: string }): void;
  /**
   * Saves every finished file to its remembered folder, and from then on each one that finishes. A front end sends it
   * when it starts, and to try again. It answers once the work has begun.
   */
  saveFinished(input: object): void;
  /** For one job, or else for everything. False when the user cancels. */
  chooseFolder(input: { job?: string }): boolean;
  forgetFolder(input: { job?: string }): void;
  /** Asks again for the lapsed permission of the folder with this key. */
  allowFolder(input: { key: string }): void;
  /** Agrees to replace, once, the files that `SavingState.inTheWay` names for the job. */
  replaceInTheWay(input: { job: string }): void;
}

export interface SavingQueries {
  /** `saving` events then keep it current. */
  saving(input: object): SavingState;
  /** Where a saved collection is. */
  savedPlaces(input: { job: string }): SavedPlaces;
}

export interface FolderInUse {
  /** A job's id, or empty for the folder of everything that has none of its own. */
  key: string;
  name: string;
  /** False once the permission has lapsed, as it does when the last tab closes. */
  granted: boolean;
}

/** Where a job's files go, or without one where single files go. */
export function folderFor<Folder extends { key: string }>(
  folders: readonly Folder[],
  job = '',
): Folder | undefined {
  return folders.find(({ key }) => key === job) ?? folders.find(({ key }) => key === '');
}

export interface SavingState {
  canPickFile: boolean;
  canPickFolder: boolean;
  folders: FolderInUse[];
  /** Some file could not be saved by itself, and waits for another try. */
  stuck: boolean;
  /** By job: files in its folder that KeepBytes did not write, and that a listed file would replace. */
  inTheWay: ReadonlyMap<string, string[]>;
}

export interface SavedPlaces {
  /** Folders and ZIP files. */
  saved: string[];
  /** Names under which it was handed to the browser's downloads, which do not say whether it reached the disk. */
  handed: string[];
  /** How the remembered folder differs from the list. `elsewhere` counts files that were saved to another place. */
  folder?: { name: string; missing: string[]; altered: string[]; extra: string[]; elsewhere: number };
  /** In the browser's download folder, with the paths that were given in place of taken or refused ones. */
  downloads?: { subfolder: string; renamed: string[] };
}

export interface SaveProgress {
  done: number;
  total: number;
}

export type SavingEvent =
  | { kind: 'saving'; state: SavingState }
  /** From this tab or another. Without `progress`, the save has ended. */
  | { kind: 'save-progress'; key: string; progress?: SaveProgress }
  /** Whether ending this app would cut a save short. */
  | { kind: 'save-busy'; busy: boolean }
  /** Every byte is written, and the file is being committed, of which there is no progress to tell. */
  | { kind: 'save-closing'; key: string; bytes: number; closed: Promise<void> }
  /** The files that a confirmed update dropped have left the job's folder. */
  | { kind: 'folder-tidied'; job: string }
  | CollectionEvent;

/** Files of a site that are still in the version of an earlier run, those known to be outdated first. */
type Earlier = string[];

export type SavingQuestion =
  | { kind: 'replace-files'; paths: string[] }
  | { kind: 'save-part-of-collection'; files: number; of: number }
  | { kind: 'save-unfinished-site'; files: number; earlier: Earlier }
  | CollectionQuestion;

export type SaveFailure =
  /** The download was meanwhile removed, started over, repaired, or saved from another tab. */
  | { failure: 'overtaken' }
  /** A stored chunk failed its check, and is being fetched again. */
  | { failure: 'damaged' }
  | { failure: 'problem'; problem: Problem }
  | FolderFailure;

/** The command that tries a failed save again. */
export type Retry =
  | { command: 'save'; input: SaveRequest }
  | { command: 'saveAll'; input: SaveAllRequest }
  | { command: 'saveFinished'; input: object };

export type SavingNotice =
  | { kind: 'save-failed'; key: string; name: string; cause: SaveFailure; retry?: Retry }
  | { kind: 'saved-renamed'; path: string; given: string }
  | { kind: 'saved-despite-checksum'; key: string; name: string; listed: boolean }
  | { kind: 'saved-before'; files: number }
  | { kind: 'nothing-to-save'; of: 'collection' | 'site' }
  | { kind: 'saved-but-kept'; files: number }
  | { kind: 'site-saved'; earlier: Earlier; lost: string[]; needsServer: boolean; start?: string }
  | {
      kind: 'saved-all';
      files: number;
      zip?: { name: string; savedBefore: number };
      /** So many jobs save themselves to the folder from now on. */
      following?: number;
      unfinished: number;
      /** Sites or videos were among the rows, and were left out. */
      leftJobs: boolean;
    }
  | { kind: 'save-all-cancelled'; folder?: { name: string; saved: number; of: number } }
  | ExportNotice
  | CollectionNotice;

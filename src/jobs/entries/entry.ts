import { blobContent, type Content } from '../../lib/content';
import type { Download } from '../../model/download';
import type { Folder } from '../../storage/folder';

/** A download as one row lists it: a group's, or without one its own. */
export interface RowFile {
  download: Download;
  path: string;
  group?: string;
  /** It is written under `path` inside the entry that holds it. */
  zipped?: boolean;
}

/** A file to be written, wherever its bytes come from. */
export interface Entry extends Content {
  /** `/`-separated. Whatever writes it makes it safe. */
  path: string;
  /** Names this one fetching of its bytes, so that a save can be known again after a crash. */
  id?: string;
  /** What counts as saved once it is written. */
  holds?: readonly RowFile[];
  /** It is written after every entry before it, and the next is asked for only once it is. */
  alone?: boolean;
  /** Hears the path that it was given. */
  onWritten?(path: string): void;
  /** Hears why it could not be written. True lets the other entries go on without it. */
  isLeftOutFor?(error: unknown): boolean;
  /** It is of no use under a numbered name, so it replaces a file in its way or is left out. */
  exact?: boolean;
  /** The job under which a folder's file goes on record, so that a later version may replace it. */
  job?: string;
  /** Whether a file in its way shows by its bytes that an earlier save wrote it, where no record says so. */
  recognizes?(existing: Blob): Promise<boolean>;
  /** Whether the user has agreed to lose the file in its way. Asked only when there is one. */
  agreed?(): boolean;
}

export type Entries = AsyncIterable<Entry> | Iterable<Entry>;

export interface EntryOptions {
  /** For all but a site: empty, or a subfolder with its `/`. */
  prefix?: string;
  /** For a site: whether links are changed to lead to the saved files. They are by default. */
  adjust?: boolean;
  /** For a site: each page is read again as it is written, for a host whose Blobs would all stay in memory. */
  rereads?: boolean;
  /** For a site: where it goes, which may hold an earlier export. */
  folder?: Folder;
  /** For an archive: hears of each member that fails its checks. Without it, the first ends the save. */
  onDamaged?(path: string): void;
  /** Ends the preparing of entries. */
  signal?: AbortSignal;
}

export function idOf({ key, addedAt, generation, version }: Download): string {
  return [key, addedAt, generation, version?.seenAt].join();
}

export function blobEntry(path: string, blob: Blob): Entry & { size: number } {
  return { path, ...blobContent(blob) };
}

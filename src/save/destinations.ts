import type { Content, Watch } from '../lib/content';
import type { FileState, Folder, FolderFailure } from '../storage/folder';
import type { Written } from '../storage/written';
import type { Destination } from './save';

/** A file that the user has just picked. Its calls behave as a folder's do. */
export interface PickedFile {
  readonly name: string;
  stat(): Promise<FileState | FolderFailure>;
  write(content: Content, watch: Watch): Promise<FolderFailure | undefined>;
  remove(): Promise<FolderFailure | undefined>;
}

/** The key of the folder for every download that has none of its own. */
export const EVERYTHING = '';

/** A folder that finished files go to. */
export interface RememberedFolder {
  /** A job's id, or `EVERYTHING`. */
  key: string;
  folder: Folder;
  /** Others save there too, so the job needs a subfolder. */
  shared?: boolean;
  /** False once the permission has lapsed, as it does when the last tab closes. */
  granted: boolean;
}

/** The places that a host can save to. In a browser, picking and `allow` need a click. */
export interface Destinations {
  written: Written;
  /** The browser's downloads, or whatever else takes a file where none can be picked. */
  downloads: Destination;
  canPickFile(): boolean;
  canPickFolder(): boolean;
  /** Undefined when the user cancels. It may empty the file that is picked. */
  pickFile(suggestedName: string): Promise<PickedFile | undefined>;
  /** Undefined when the user cancels. */
  pickFolder(): Promise<Folder | undefined>;
  remembered(): Promise<RememberedFolder[]>;
  /** Without a folder, forgets the key. */
  remember(key: string, folder?: Folder, shared?: boolean): Promise<void>;
  /** Asks for a lapsed permission again. */
  allow(folder: Folder): Promise<void>;
  /** Calls `listener` when another tab has remembered, forgotten or allowed a folder. */
  onChange(listener: () => void): void;
}

import type { Content, Watch } from '../lib/content';

/** Enough to tell that a file has changed. */
export interface FileState {
  size: number;
  lastModified: number;
}

/** Only those fields, to be stored. */
export const stateOf = ({ size, lastModified }: FileState): FileState => ({ size, lastModified });

/** A file as it was when it was opened. */
export type OpenFile = Blob & FileState;

export interface FolderFailure {
  failure:
    /** Nothing has that path. This is the only failure that proves a file not to be there. */
    | 'absent'
    /** A folder has a name that is needed for a file, or the reverse. */
    | 'other-kind'
    | 'refused-name'
    | 'path-too-long'
    /** The whole folder cannot be found, as when its disk is unplugged. */
    | 'folder-gone'
    | 'not-allowed'
    | 'disk-full'
    /** It is read-only, or another program is using it. */
    | 'locked'
    | 'unknown';
  path: string;
  /** The system's own words. */
  message?: string;
}

/**
 * A folder of the user's. Paths are `/`-separated and already safe, and `''` is the folder itself. Its own failures are
 * returned. Only a cancel, or what reading a content throws, is thrown.
 */
export interface Folder {
  /** The same for the same folder, also after a restart, and different for another of the same name. */
  readonly id: string;
  readonly name: string;
  stat(path: string): Promise<FileState | FolderFailure>;
  read(path: string): Promise<OpenFile | FolderFailure>;
  list(path: string): Promise<{ name: string; kind: 'file' | 'directory' }[] | FolderFailure>;
  /** Makes one folder in a parent that exists, unless it is there already. */
  makeFolder(path: string): Promise<FolderFailure | undefined>;
  /**
   * Writes and commits a file in a parent that exists. A failure or crash leaves the earlier file whole; where there
   * was none, it may leave an empty one.
   */
  write(path: string, content: Content, watch: Watch): Promise<FolderFailure | undefined>;
  /** Deletes a file, or a folder that is empty. */
  remove(path: string): Promise<FolderFailure | undefined>;
}

/** A failure that ends a save. */
export class FolderError extends Error {
  readonly failure: FolderFailure['failure'];
  readonly path: string;

  constructor({ failure, path, message = failure }: FolderFailure) {
    super(message);
    this.failure = failure;
    this.path = path;
  }
}

export function isFailure(result: object | undefined): result is FolderFailure {
  return result !== undefined && 'failure' in result;
}

export function orThrow<Result extends object | undefined>(result: Result | FolderFailure): Result {
  if (isFailure(result)) throw new FolderError(result);
  return result;
}

/** Undefined where no such thing is there, or could be. Throws where the folder could not be read. */
export function ifThere<Result extends object>(result: Result | FolderFailure): Result | undefined {
  const isMissing = isFailure(result) && ['absent', 'other-kind', 'refused-name'].includes(result.failure);
  return isMissing ? undefined : orThrow(result);
}

import type { Proof } from '../../../model/download';
import type { Collection } from '../../../model/jobs/listing';
import type { StoredCookie } from '../../../model/net/cookie';
import type { Problem } from '../../../model/problem';
import type { Settings } from '../../../model/settings';
import type { FolderFailure } from '../../../storage/folder';

/** A file that Import reads: a list of links, a manifest, a Metalink or a checksum file. */
export interface List {
  name: string;
  text: string;
}

/** A string is anything that the Links box takes. */
export type Links = string | readonly (string | List)[];

/** How requests are made, and where files go. */
export interface HostOptions {
  /** The default is the current folder. It is made if it is missing. */
  dir?: string;
  /** To one host. */
  connections?: number;
  /** Bytes a second, for all files together. */
  limitRate?: number;
  /** Logins and limits by host, endpoints, S3 keys, folder rules. */
  settings?: Partial<Settings>;
  cookies?: readonly StoredCookie[];
  /** Private hosts that pages and redirects may lead to, besides those of the links given: `HOST` or `HOST:PORT`. */
  allowHosts?: readonly string[];
  /** Where the proxy and certificate variables are read. The default is `process.env`. */
  env?: Record<string, string | undefined>;
}

export interface DownloadOptions extends HostOptions {
  /** One file's name, or one collection's subfolder, which is `.` for none. */
  out?: string;
  /** A value, the text of a checksum file, or a link to one. */
  checksum?: string;
  /** Each as `Name: value`. They go only to the origin of the links. */
  headers?: readonly string[];
  mirrors?: readonly string[];
  /** Patterns for the files of a collection, a page or a ZIP. */
  include?: readonly string[];
  exclude?: readonly string[];
  /** Saves nothing, and gives a `listed` result for each file that the links name and the patterns let through. */
  list?: boolean;
  /** Takes each link as a course's index page, and gets the videos from the pages that it links to. */
  videos?: boolean;
  /** The height that a video's pictures should not pass. The default is the best. */
  quality?: number;
  /** Seconds without progress. The default is 300, and 0 is never. */
  giveUpAfter?: number;
  /** Replaces a file that KeepBytes did not write, or that has been changed since. */
  overwrite?: boolean;
  /** Discards what has arrived of a file that has changed on the server or fails its checksum, and tries once more. */
  startOver?: boolean;
  /** Takes what the server sends, though it does not look like the file or passes its announced length, and a video with gaps. */
  accept?: boolean;
  /** Goes on from a partial file that wget or curl left under the file's name. */
  continue?: boolean;
  /** Deletes the files that KeepBytes wrote for a collection, and that it no longer lists. */
  delete?: boolean;
  /** Gives the picked files of a collection their paths under `dir`, in place of its own subfolder. */
  arrange?(picked: Collection): Collection | Promise<Collection>;
  /** Aborting keeps what has arrived, and `download` rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called a few times a second. */
  onProgress?(progress: Progress): void;
  /** Called as each file ends. */
  onResult?(result: FileResult): void;
  /** A sentence on what was left out, deleted, or read in a way that the user may not expect. */
  onNote?(text: string): void;
}

export interface FileProgress {
  link: string;
  /** Absolute. The server may yet give another name. */
  path: string;
  state: 'running' | 'waiting' | 'verifying';
  stored: number;
  size?: number;
  /** Bytes a second. */
  speed: number;
  elapsedMs: number;
  /** Why it waits. */
  cause?: string;
}

export interface Progress {
  /** Those under way. */
  files: FileProgress[];
  ended: number;
  /** It grows as links turn out to name many files. */
  total: number;
}

/** Why a file is not right, as data. */
export type Failure =
  | Problem
  /** Another file has its name. `overwrite` answers it. */
  | { kind: 'in-the-way' }
  /** Another run is fetching it, and has made no progress for `giveUpAfter`. */
  | { kind: 'other-run' }
  /** The patterns fit none of the link's files. */
  | { kind: 'none-picked'; name: string; files: number }
  | { kind: 'folder'; failure: FolderFailure['failure']; message?: string };

export interface FileResult {
  /** Without any password or signature. Text from a list or a server may hold control codes, here and below. */
  link: string;
  /** Absolute. Absent where the link never came to name a file. */
  path?: string;
  /** `unchanged`: the right file was there already. `listed` comes only with `list`. */
  state: 'saved' | 'unchanged' | 'failed' | 'listed';
  proof?: Proof;
  size?: number;
  sha256?: string;
  /** Of a failure, in one sentence. */
  cause?: string;
  failure?: Failure;
  /** The failure might have passed, but `giveUpAfter` ran out. */
  gaveUp?: boolean;
  /** How many bytes of a failed file are kept for the next run. */
  kept?: number;
}

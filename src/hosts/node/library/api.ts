// The package's published types are made from this file alone.
import type { DownloadOptions, FileResult, Links } from '../download/types';

export type { Failure, FileProgress, FileResult, Links, List, Progress } from '../download/types';

/** Where logins come from, besides `HF_TOKEN` and the other variables in `env`. */
export interface LoginOptions {
  /** The path of a `.netrc`, or `false` for none. The default is `NETRC`, or the one in the home folder. */
  netrc?: string | false;
  /** The path of a Netscape cookie file. */
  cookieFile?: string;
}

export interface Options extends Omit<DownloadOptions, 'arrange'>, LoginOptions {
  /** Lays Hugging Face repositories out as `huggingface_hub`'s cache, under `dir` or in its usual place. */
  hfCache?: boolean;
}

/**
 * Downloads to disk, and gives one result for each file. A file that fails is a result too. It rejects only for a
 * wrong call, or with the signal's reason.
 */
export declare function download(links: Links, options?: Options): Promise<FileResult[]>;

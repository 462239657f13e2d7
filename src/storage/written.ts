import type { ListedFile } from '../model/jobs/listing';
import type { FileState } from './folder';

/** What is known of one file on the user's disk. There is one record for each folder, path and job. */
export interface WrittenFile {
  /** A folder's id, or `PICKED`. Absent in a record from before folders had ids, or from another browser storage. */
  folder?: string;
  /** Without `folder`: the folded name of the folder, where that is known. */
  folderName?: string;
  path: string;
  job?: string;
  /** The path that it stands for, where the folder refused that one. */
  wanted?: string;
  /** The file when it last had the right bytes. */
  seen?: FileState;
  /** KeepBytes wrote it, and so may replace or delete it while it is as seen. */
  own?: boolean;
  /** A write has begun and not ended. A crash leaves a new file empty, or any file whole but not yet seen. */
  begun?: boolean;
  /** For a picked file: what identifies its bytes. */
  content?: string;
}

/** Stands for both the folder and the job of a picked file: a picker does not tell where that is. */
export const PICKED = 'picked';

/** What a collection's folder should hold, and the paths that the host has dropped since. */
export interface Picks {
  files: Pick<ListedFile, 'url' | 'path' | 'size' | 'checksum'>[];
  gone: string[];
  /** Listed paths that the user left unticked. */
  declined?: string[];
}

/** The record of what we wrote where. It outlasts the rows, as the files do. */
export interface Written {
  /** In every folder, and under every spelling that a disk may take for the same path. */
  at(path: string): Promise<WrittenFile[]>;
  /** In every folder. */
  ofJob(job: string): Promise<WrittenFile[]>;
  put(file: WrittenFile): Promise<void>;
  delete(file: WrittenFile): Promise<void>;
  /** The job's subfolder. The first call settles it: `name`, with a number where another job has that. `anew` settles it again. */
  subfolder(job: string, name: string, anew?: boolean): Promise<string>;
  picks(job: string): Promise<Picks>;
  putPicks(job: string, picks: Picks): Promise<void>;
}

import type { FileSpec } from '../download';

export interface ListedFile extends FileSpec {
  path: string;
  /** What its archive calls it, where that is not its path. */
  ownPath?: string;
  /** What the picker shows it under. Files with one heading stand together. */
  heading?: string;
  /** The words of its link, where they are not its name. */
  label?: string;
  /** The picker starts with it unticked. */
  unlikely?: boolean;
}

/** The files behind one link: a repository, a release, a folder. */
export interface Collection {
  /** Becomes the group's id, so the same files give the same id. */
  id: string;
  name: string;
  /** The link that was looked up. Its job stores it for a refresh. */
  link?: Pick<FileSpec, 'url' | 'headers' | 'suppliedBy'>;
  files: ListedFile[];
  /** Links that were found on a page, likeliest first. Each is added like a pasted link, and no group is made. */
  loose?: boolean;
  /**
   * What the host lists but will not give, each with the reason. An update leaves alone what lies there, and in the
   * folder `mayHide`, whose list it may continue. With `mayPass`, another look-up may get it.
   */
  leftOut?: { path: string; reason: string; mayHide?: string; mayPass?: boolean }[];
}

/** What a host says of a file that it gave before. */
export type HostAnswer = 'same' | 'changed' | 'refused' | 'unknown';

/** What a link turned out to name. */
export type Listing = { file: FileSpec } | Collection;

export interface HandlerCommands {
  /** The positions of the links that a handler must look up before they can be added. Makes no request. */
  needExpanding(input: { urls: string[] }): number[];
  /** With `asPage`, gives the files that the link's page leads to, whichever handler the link has. */
  expand(input: { link: FileSpec; asPage?: boolean }): Listing;
}

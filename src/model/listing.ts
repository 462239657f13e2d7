import type { FileSpec } from './download';

export type ListedFile = FileSpec & { path: string };

/** The files behind one link: a repository, a release, a folder. */
export interface Collection {
  /** Becomes the group's id, so the same files give the same id. */
  id: string;
  name: string;
  files: ListedFile[];
  /** What the host lists but will not give, each with the reason. */
  leftOut?: { path: string; reason: string }[];
}

/** What a link turned out to name. */
export type Listing = { file: FileSpec } | Collection;

export interface HandlerCommands {
  /** The positions of the links that a handler must look up before they can be added. Makes no request. */
  needExpanding(input: { urls: string[] }): number[];
  expand(input: { link: FileSpec }): Listing;
}

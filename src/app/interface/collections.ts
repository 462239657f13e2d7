import type { FoundLink } from '../../formats/web/linked-files';
import type { Download, Given } from '../../model/download';
import type { Refresh } from '../../model/jobs/commands';
import type { Collection, ListedFile } from '../../model/jobs/listing';
import type { ListingChanges } from '../../model/jobs/listing-changes';
import type { Picks } from '../../storage/written';

/** Files that wait for the user to pick from them. */
export interface Offer {
  collection: Collection;
  /** The row whose link led to them. What is picked takes its place, and what was given with it. */
  fromRow?: { key: string; given: Given };
}

/** A collection, held against what was taken of it before. The picker shows it, and `pick` acts on it. */
export interface Review {
  /** What was declined before is marked `unlikely`. */
  collection: Collection;
  earlier: Picks;
  changes: ListingChanges;
}

export interface Picked extends Pick<Offer, 'fromRow'> {
  review: Review;
  picked: ListedFile[];
  /** Aborts when the user closes the picker. */
  signal?: AbortSignal;
}

export interface CollectionCommands {
  /**
   * Adds the picked files as one job, or brings that job up to date. What is stored or in its folder already is not
   * fetched again. False if the user drew back. In a browser it needs a click, to renew a folder's permission.
   */
  pick(input: Picked): boolean;
  /** Offers the files behind a row whose link is a page or a folder. */
  offerFromRow(input: { key: string }): void;
  /** Offers the files among the links of a page that has been read elsewhere, as in a tab. */
  offerFromLinks(input: { page: { url: string; title?: string }; links: readonly FoundLink[] }): void;
  /** Brings any job up to date, from the link and the selection that it stores. False if the user drew back. */
  refresh(input: { id: string } & Refresh): boolean;
}

export interface JobFile {
  download: Download;
  path: string;
  group?: string;
}

export interface CollectionQueries {
  review(input: { collection: Collection; signal?: AbortSignal }): Review;
  /** The review, once the host has been asked about each file of which the listing says too little. */
  fullReview(input: { review: Review; signal?: AbortSignal }): Review;
  filesOfJob(input: { id: string }): JobFile[];
}

export type CollectionEvent =
  | { kind: 'offer'; offer: Offer }
  /** The user has just started or updated this job. */
  | { kind: 'job-started'; job: string };

export type CollectionQuestion =
  /** The host no longer lists most of what was taken, which is more likely its fault than its intent. */
  | { kind: 'drop-most'; gone: string[]; of: number }
  /** A refresh would replace or drop files, and no picker has shown that. */
  | { kind: 'update'; name: string; changes: ListingChanges };

export interface CollectionNotice {
  kind: 'already-in-folder';
  files: number;
  folder: string;
}

import type { LinkList, Rejected } from '../../formats/lists/link-set';
import type { Roles } from '../../formats/lists/tables/manifest-columns';
import type { GivenLink } from '../../model/addition';
import type { ListOrigin } from '../../model/checksum';
import type { PartialFile } from '../../model/command';
import type { FileSpec, Wish } from '../../model/download';
import type { Course, FoundVideo } from '../../model/jobs/found-video';
import type { ListedFile } from '../../model/jobs/listing';
import type { Held } from '../../model/sharing';
import type { Offer } from './collections';

/** What the user gave beside the links, as it was typed. */
export interface AddOptions {
  /** One value, the lines of a checksum file, or a link to one. */
  checksum?: string;
  mirrors?: string;
  name?: string;
  subfolder?: string;
  /** `Name: value`, one to a line. */
  headers?: string;
  paused?: boolean;
  /** What another program has downloaded of the one link. */
  partial?: PartialFile;
}

/** A link that differs from the unfinished download `key` only in its signature. Nothing was added for it. */
export interface Resigned {
  key: string;
  file: FileSpec;
}

/** What came of one paste or import. */
export interface AddReport {
  /** Each link that was given, in that order, with its row or its problem. */
  links: GivenLink[];
  /** The keys of downloads that were in the list already. */
  existing: string[];
  resigned: Resigned[];
  rejected: Rejected[];
  /** Collections that wait for a `pick`. Each was also sent as an `offer` event when it was found. */
  offers: Offer[];
  /** Sentences for the user. */
  notes: string[];
  /** The download that goes on from the partial file. */
  continued?: string;
  /** Some link has taken the options. */
  usedOptions?: boolean;
  /** A table that can be read in several ways. Nothing has started: send it again with `roles`. */
  question?: LinkList['question'];
}

export interface PickedCourse extends Pick<Offer, 'fromRow'> {
  course: Course;
  picked: FoundVideo[];
  wish: Wish;
  /** The row that the course has already. What is added goes into its folder. */
  known?: { name: string; folder?: string };
}

/** Each rejects, and starts nothing, where the options cannot be applied. */
export interface AddingCommands {
  /** Takes whatever can be pasted or imported: links, manifests, checksum files, exported results. */
  addText(input: { text: string; fileName?: string; roles?: Roles; options?: AddOptions }): AddReport;
  addLinks(input: { files: FileSpec[]; options?: AddOptions }): AddReport;
  /** Adds links picked from a page as if they were pasted. They take the place of the page's row. */
  addPicked(input: { picked: ListedFile[]; options?: AddOptions } & Pick<Offer, 'fromRow'>): AddReport;
  /** Adds the picked videos as one row, in a folder of the course's name. Those that are finished already are left out. */
  addCourse(input: PickedCourse & { options?: AddOptions }): AddReport;
  /** `typed` is read like the option `checksum`. */
  setTypedChecksum(input: Held & { name: string; typed: string }): void;
}

export interface AddingQueries {
  /** The checksum files that are stored, and apply to every download by its name. */
  checksumLists(input: object): ListOrigin[];
}

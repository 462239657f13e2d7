import type { Bytes } from '../lib/bytes';
import type { Algorithm, Checksum, PieceHashes } from './checksum';
import type { Problem } from './problem';
import { prefixOf, sizeOf, subtractRanges, type RangeSet } from '../lib/range';
import { isFinished, isUnderWay, isWithBrowser, transition, type Status, type StatusEvent } from './status';

export type Proof = 'verified' | 'consistent' | 'unproven';

/** What has weakened the evidence for the stored bytes. */
export type Doubt =
  /** Replies have had different tags, so an equal date vouches for nothing. */
  | 'several-tags'
  /** The tag does not come back, or the date has moved: no validator vouches for anything. */
  | 'unsteady-tag'
  | 'moving-date'
  | 'blank-overlap'
  | 'from-file'
  | 'no-length'
  /** More bytes followed the announced length. */
  | 'surplus'
  /** The end check showed another date or type. */
  | 'contradicted';

/** About "Save when done". Without either, the host's rule for large files decides. */
export type SaveWish = 'asked' | 'cancelled';

export type Route = 'direct' | 'relay' | 'service';

/** The page that a link was found on. It is only shown and named after, and grants nothing. */
export interface SourcePage {
  url: string;
  title?: string;
  /** Several files were picked from it at once, and belong in one folder. */
  together?: boolean;
  /** The height of the pictures, as the page states it for this link. */
  height?: number;
  /** The course that it is a lecture of, by the address of its index. `missing` lectures showed no address. */
  course?: Wish & { url: string; name: string; missing?: number };
}

/** The quality to take without asking, should a link offer several: the best, or the best up to `height`. */
export interface Wish {
  height?: number;
}

/** A file to fetch, as a paste, an import or a handler describes it. */
export interface FileSpec {
  url: string;
  /** Outranks Content-Disposition and the URL. */
  name?: string;
  /** Its place in a group or the chosen folder, `/`-separated, the name included. Not yet made safe. */
  path?: string;
  /** Its subfolder, where the server is to give the name. */
  folder?: string;
  /** Further paths that the same bytes go to. */
  copies?: string[];
  size?: number;
  /** The size of the stored or saved version that it is to replace. */
  formerSize?: number;
  checksum?: Checksum;
  pieces?: PieceHashes;
  mirrors?: string[];
  /** Sent only to the origin of `url`. They may hold credentials. */
  headers?: Record<string, string>;
  /** The user's own link, where a page, a listing or a playlist named this file. Empty for an imported Metalink. */
  suppliedBy?: string;
  /** The origin of the page that it was clicked on, which may have sent no referrer. It decides which cookies go. */
  clickedOn?: string;
  page?: SourcePage;
  wish?: Wish;
}

/** One place that the bytes come from. Chunks name it by index, so sources are only ever appended. */
export interface Source extends Pick<FileSpec, 'url' | 'headers' | 'suppliedBy' | 'clickedOn'> {
  /** Where the link redirected to; later requests go straight there, so that one mirror serves them all. */
  resolvedUrl?: string;
  /** The address, without its signature, that its validators speak of. */
  resource?: string;
  /** Its redirects are good for one request only. */
  resolvesAnew?: boolean;
  /**
   * How its ranges work, as of its last reply: `parallel` anywhere, `sequential` only where they continue stored
   * bytes, `whole` not at all.
   */
  ranges?: 'parallel' | 'sequential' | 'whole';
  /** The most that it is trusted with, after replies that could not be placed. */
  ceiling?: 'sequential' | 'whole';
  /** It has announced less than the whole file as all that there is. */
  understates?: boolean;
  /** Its last reply had a validator that vouches for the bytes. */
  vouches?: boolean;
  /** A header that CORS hides matters for it. */
  needsHeaders?: boolean;
  /** It answered a range without saying which one. */
  hidesPosition?: boolean;
  route?: Route;
  /** Why it is no longer used. */
  dropped?: Problem;
  /** The user replaced it with another link. */
  replaced?: boolean;
  /** The user gave it in place of another link. */
  replacement?: boolean;
}

/** What the first reply said about the file; every later reply is held against it. */
export interface Version {
  etag?: string;
  lastModified?: string;
  /** The media type, without parameters, and the charset beside it. */
  type?: string;
  charset?: string;
  /** The address that answered, after redirects, without its query. */
  place: string;
  seenAt: number;
  /** The date was at least a minute old when it was seen. */
  dateIsOld?: boolean;
  /** The reply marked its own end, which a closed connection cannot fake. */
  chunked?: boolean;
  /** The reply did not say how long the file is, or the browser unpacked it. */
  unsized?: boolean;
}

export interface HashProgress {
  offset: number;
  states: Partial<Record<Algorithm, Bytes>>;
}

/** Limits that everything reaped from one host keeps together, within that host's own. */
export interface Politeness {
  connections: number;
  delayMs: number;
}

/** As `totalFrom`: the length is that of a reply that held the whole file. */
export const WHOLE_REPLY = -1;

/** What came with the link, or the user chose later. No reply changes it, and Start over keeps it. */
export interface Given {
  /** A reap wants it without the browser's login. That holds until the user adds it too. */
  anonymous?: boolean;
  name?: string;
  /** Where it goes in the chosen folder, when that is more than its name. */
  path?: string;
  /** Empty where the user wants it in no subfolder, whatever the rules say. */
  folder?: string;
  copies?: string[];
  page?: SourcePage;
  wish?: Wish;
  checksum?: Checksum;
  /** What an imported checksum file lists under its name. */
  importedChecksum?: Checksum;
  /** The user has said that the checksum files imported up to this time do not mean this download. */
  ignoresListsUpTo?: number;
  /** Piece hashes are stored apart, to keep this record small. */
  hasPieces?: boolean;
  /** Bytes a second. */
  speedLimit?: number;
  /** "Start now": it runs beyond the queue's limit and hours. */
  forced?: boolean;
  /** What comes is accepted as the file, whatever its name promises. */
  lenient?: boolean;
  /** Raises the setting of the same name for this download. */
  unknownLengthLimit?: number;
  /** It holds until the download is saved. */
  saveWhenDone?: SaveWish;
}

/** Where it is shown, and when its turn comes. */
export interface Placement {
  /** Shown as its own row. A file that only groups refer to is not. */
  listed: boolean;
  groups: string[];
  /** The rows that have paused it while another row still wants it. Its own row is `''`. */
  pausedBy?: string[];
  /** The parts of it that are wanted before the rest, the latest first. */
  asks?: Ask[];
  /** Lower runs first. */
  order: number;
  /** Its place among the files of a group, which share one `order`. */
  rank?: number;
  addedAt: number;
  /** Where each row's last save put it. It holds only while the download is saved. */
  savedAs?: SavedCopy[];
}

export interface Ask {
  /** A reader's name for itself, or the id of a group that holds the download for these parts alone. */
  by: string;
  isJob?: boolean;
  ranges: RangeSet;
  /** The length of the file in which they were found. In one of another length they mean nothing. */
  total?: number;
  /** The job has saved what it makes of them, and keeps no bytes from being freed. */
  isSaved?: boolean;
}

export interface SavedCopy {
  /** Without one, the copy of the download's own row. */
  group?: string;
  /** The name of the folder or ZIP that `path` is in. */
  in?: string;
  /** That folder's id, since two may have one name. Format 2 has none. */
  folder?: string;
  path: string;
  /** It is known to be on disk. */
  confirmed: boolean;
}

/** What servers have said. */
export interface Learned {
  /** The given name, or else the server's. Safe on every OS. */
  name: string;
  /** The subfolder that the rules give a file of that name. A given one outranks it. */
  sortedInto?: string;
  sources: Source[];
  version?: Version;
  total?: number;
  /** Where the request began whose reply gave `total`; only a request from elsewhere can confirm it. */
  totalFrom?: number;
  /** A second reply, or a published size, agreed with `total`. */
  totalConfirmed?: boolean;
  /** From a header, or a checksum file beside the link. */
  publishedChecksum?: Checksum;
  /** Checksum files beside the link have been looked for. */
  checksumSought?: boolean;
}

export interface Progress extends Pick<FileSpec, 'formerSize'> {
  /** Counts the times that it began again; chunks are keyed by it. */
  generation: number;
  /** Counts the times that stored bytes were replaced or lost, for whoever has read the old ones. */
  rewrites?: number;
  /** Once the bytes are freed, this describes the saved file. */
  stored: RangeSet;
  elapsedMs: number;
  /** When its last transfer ended with the whole file. */
  finishedAt?: number;
  hashing?: HashProgress;
}

/** What speaks for and against the stored bytes. */
export interface Evidence {
  /** Stored bytes that must be fetched again, and replaced where they differ. */
  suspect: RangeSet;
  /** Below this offset, `Infinity` in a second reading, a suspect byte that differs means a changed file, and is not replaced unasked. */
  verifiedUpTo: number;
  /** Offsets where the bytes of two replies meet and no reply has yet matched both sides. */
  seams: readonly number[];
  /** Bytes of more than one reply are stored. */
  joined?: boolean;
  /** The stored bytes that came under the tag of `version`, and under its date once that was a minute old. */
  underTag: RangeSet;
  underDate: RangeSet;
  doubts: readonly Doubt[];
  /** It has begun, and has agreed once nothing is suspect. Only the user skips it. */
  secondReading?: 'of-part' | 'of-all' | 'skipped';
  /** Sources that have been tried alone after a checksum mismatch. */
  triedAlone?: readonly number[];
  sha256?: string;
  proof?: Proof;
}

export interface Download extends Placement, Learned, Progress, Evidence {
  /** The URL first added, without credentials. A further version of it has a number as its fragment. */
  key: string;
  status: Status;
  given: Given;
  politeness?: Politeness;
  /** A part of the one file that its group makes, and of no use alone. The group's driver checks its content. */
  isPart?: boolean;
}

/** What a transfer may change. */
export type Changes = Partial<Learned & Progress & Evidence> & { event?: StatusEvent };

/** What a command may change. */
export type UserChanges = Changes & Partial<Placement & Pick<Download, 'politeness'>> & { given?: Given };

export function changed(download: Download, { event, given, ...facts }: UserChanges): Download {
  const status = event ? transition(download.status, event) : download.status;
  return {
    ...download,
    ...facts,
    ...(download.pausedBy &&
      (isFinished(status.state) || status.state === 'paused') && { pausedBy: undefined }),
    status,
    given: given ? { ...download.given, ...given } : download.given,
  };
}

/** One that came with the link is for this very file, where an imported list only has its name. */
export function checksumOf({ given, publishedChecksum }: Download): Checksum | undefined {
  return given.checksum ?? given.importedChecksum ?? publishedChecksum;
}

/** It has failed its checksum. One that came after the save is held against the stored SHA-256. */
export function failsChecksum(download: Download): boolean {
  const { status, sha256 } = download;
  const checksum = checksumOf(download);
  if (!isFreed(download)) return status.problem?.kind === 'checksum-mismatch';
  return checksum?.algorithm === 'sha256' && sha256 !== undefined && sha256 !== checksum.hex;
}

/** Where it goes in the chosen folder. Not yet made safe. */
export function pathOf({ given, name, sortedInto }: Pick<Download, 'given' | 'name' | 'sortedInto'>): string {
  const { path, folder = sortedInto } = given;
  return path ?? (folder ? `${folder}/${name}` : name);
}

/** Where it would go without the rules, as a link that is added again has it. */
export function givenPathOf({ given, name }: Download): string {
  return pathOf({ given, name });
}

/** A checksum or piece hashes will have the last word on its bytes. */
export function hasHashes(download: Download): boolean {
  return Boolean(checksumOf(download) ?? download.given.hasPieces);
}

/** It is saved, and its stored bytes are gone or about to go. */
export function isFreed({ status }: Download): boolean {
  return status.state === 'saved' && status.bytes !== 'kept';
}

/** Every byte is in hand, and only the SHA-256 remains to be worked out. */
export function awaitsHash({ status, sha256 }: Download): boolean {
  return !sha256 && (status.state === 'complete' || (status.state === 'saved' && status.bytes !== 'freed'));
}

export function needsEngine(download: Download): boolean {
  return (isUnderWay(download.status) && !isWithBrowser(download.status)) || awaitsHash(download);
}

/** The worker takes it up when it starts. */
export function hasWorkLeft(download: Download): boolean {
  const { given, status } = download;
  return needsEngine(download) || (given.saveWhenDone === 'asked' && status.state === 'complete');
}

export function storedBytes(download: Download): number {
  return sizeOf(download.stored);
}

/** Every byte is in the store, so the file can be saved, whatever its state says of it. */
export function isSavable(download: Download): boolean {
  const kind = download.status.problem?.kind;
  return (
    isWhole(download) || kind === 'checksum-mismatch' || kind === 'newer-version' || kind === 'save-failed'
  );
}

/** It is finished, and its bytes are still in the store. */
export function isWhole(download: Download): boolean {
  return isFinished(download.status.state) && !isFreed(download);
}

/** How many leading bytes are proven to belong together, so that another program can go on from them. */
export function partialSizeOf({ stored, suspect, seams }: Download): number {
  return Math.min(prefixOf(subtractRanges(stored, suspect)), ...seams);
}

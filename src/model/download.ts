import type { Bytes } from './bytes';
import type { Algorithm, Checksum, PieceHashes } from './checksum';
import type { Problem } from './problem';
import { sizeOf, type RangeSet } from './range';

/** What the store holds. The page shows `saving` on top of these while it writes a file. */
export type DownloadState =
  'queued' | 'running' | 'waiting' | 'paused' | 'blocked' | 'verifying' | 'complete' | 'saved';

/** The states in which the engine carries on without being asked. */
export const WORKING_STATES: readonly DownloadState[] = ['queued', 'running', 'waiting', 'verifying'];

export type Proof = 'verified' | 'consistent' | 'unproven';

/** Why a finished file is not `consistent`. */
export type Doubt =
  'no-validator' | 'several-tags' | 'clock-date' | 'blank-overlap' | 'from-file' | 'no-length';

export type Route = 'direct' | 'relay' | 'service';

/** A file to fetch, as a paste, an import or a handler describes it. */
export interface FileSpec {
  url: string;
  /** Outranks Content-Disposition and the URL. */
  name?: string;
  /** Its place in a group or the chosen folder, `/`-separated, the name included. Not yet made safe. */
  path?: string;
  size?: number;
  checksum?: Checksum;
  pieces?: PieceHashes;
  mirrors?: string[];
  /** Sent only to the origin of `url`. They may hold credentials. */
  headers?: Record<string, string>;
  /** The user's own link, where a page, a listing or a playlist named this file. Empty for an imported Metalink. */
  suppliedBy?: string;
}

/** One place that the bytes come from. Chunks name it by index, so sources are only ever appended. */
export interface Source {
  url: string;
  headers?: Record<string, string>;
  /** Where the link redirected to; later requests go straight there, so that one mirror serves them all. */
  pinned?: string;
  /** Its redirects are good for one request only. */
  neverPin?: boolean;
  /**
   * How its ranges work, as of its last reply: `parallel` anywhere, `sequential` only where they continue stored
   * bytes, `whole` not at all.
   */
  ranges?: 'parallel' | 'sequential' | 'whole';
  /** The most that it is trusted with, after replies that could not be placed. */
  ceiling?: 'sequential' | 'whole';
  /** It has announced less than the whole file as all that there is. */
  understates?: boolean;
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

export interface Download {
  /** The key: the URL first added, without credentials or fragment. */
  url: string;
  generation: number;
  /** Safe on every OS. */
  name: string;
  /** The name was given, so no reply changes it. */
  nameFixed?: boolean;
  /** Where it goes in the chosen folder, when that is more than its name. */
  path?: string;
  /** Shown as its own row. A file that only groups refer to is not. */
  listed: boolean;
  groups: string[];
  /** Lower runs first. */
  order: number;
  /** Its place among the files of a group, which share one `order`. */
  rank?: number;
  addedAt: number;
  state: DownloadState;
  problem?: Problem;
  /** When it is tried again unasked. A blocked download has this where the cause may pass. */
  retryAt?: number;
  elapsedMs: number;
  /** Bytes a second. */
  speedLimit?: number;
  /** The user said "start now": it runs beyond the queue's limit and hours. */
  forced?: boolean;
  /** The user accepted a web page, or an unpacked `.gz`, as the file. */
  lenient?: boolean;
  /** Raises the setting of the same name for this download. */
  unknownLengthLimit?: number;
  /** One reply is taken at its word, with no request to check its end. For the many small files of a site. */
  trustLength?: boolean;
  manners?: Politeness;
  /** A reaped file's earlier version, whose chunks the store keeps until this one is whole. */
  previous?: Download;

  sources: Source[];
  version?: Version;
  total?: number;
  /** Where the request began whose reply gave `total`; only a request from elsewhere can confirm it. */
  totalFrom?: number;
  /** A second reply, or a published size, agreed with `total`. */
  totalConfirmed?: boolean;
  stored: RangeSet;
  /** Stored bytes that must be fetched again and replaced where they differ. */
  suspect: RangeSet;
  /** Below this offset a suspect byte that differs means a changed file, and is not replaced unasked. */
  firm: number;
  /** Offsets where the bytes of two replies meet and no reply has yet matched both sides. */
  seams: readonly number[];
  /** Bytes of more than one reply are stored. */
  joined?: boolean;
  doubts: readonly Doubt[];
  /** Ranges that the browser is fetching by itself, with every tab closed. */
  lent?: boolean;

  checksum?: Checksum;
  /** The download has piece hashes, which are stored apart to keep this record small. */
  hasPieces?: boolean;
  /** Checksum files beside the link have been looked for. */
  checksumSought?: boolean;
  /** Sources that have been tried alone after a checksum mismatch. */
  triedAlone?: readonly number[];
  hashing?: HashProgress;
  sha256?: string;
  proof?: Proof;
  /** Its chunks are gone, after a save. `stored` still describes the file. */
  freed?: boolean;
  /** It was freed before its SHA-256 was known, so its chunks stay until it is. */
  keptForHash?: boolean;
}

/** Every byte is in hand or saved, and only the SHA-256 remains to be worked out. */
export function awaitsHash({ state, sha256, freed, keptForHash }: Download): boolean {
  return (state === 'complete' || state === 'saved') && !sha256 && (!freed || Boolean(keptForHash));
}

export function needsEngine(download: Download): boolean {
  const { state, retryAt, lent } = download;
  if (lent) return false;
  return (
    WORKING_STATES.includes(state) || (state === 'blocked' && retryAt !== undefined) || awaitsHash(download)
  );
}

export function storedBytes(download: Download): number {
  return sizeOf(download.stored);
}

/** Every byte is in the store, so the file can be saved, whatever its state says of it. */
export function isSavable(download: Download): boolean {
  const { state, problem, freed } = download;
  const heldBack = problem?.kind === 'checksum-mismatch' || problem?.kind === 'newer-version';
  return !freed && (state === 'complete' || state === 'saved' || (state === 'blocked' && heldBack));
}

/** It is finished, and its bytes are still in the store. */
export function isWhole({ state, freed }: Download): boolean {
  return !freed && (state === 'complete' || state === 'saved');
}

export function lastWholeOf(download: Download): Download | undefined {
  return isWhole(download) ? download : download.previous;
}

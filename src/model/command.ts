import type { BackgroundFetchCommands } from './background-fetch';
import type { Checksum, ChecksumList } from './checksum';
import type { CookieCommands } from './net/cookie';
import type { PairingCommands } from './net/relay';
import type { Download, FileSpec, SavedCopy, SaveWish } from './download';
import type { ArchiveCommands } from './jobs/archive';
import type { JobCommands } from './jobs/commands';
import type { CollectionGroup, Group } from './jobs/group';
import type { HandlerCommands, HostAnswer } from './jobs/listing';
import type { Live, LogEntry } from './live';
import type { Problem } from './problem';
import type { Range } from '../lib/range';
import type { ReapCommands } from './jobs/reap';
import type { Removal, RemovalCommands } from './removal';
import type { Settings } from './settings';
import type { Held } from './sharing';
import type { FindingCommands } from './jobs/found-video';
import type { VideoCommands } from './jobs/video';

/** Downloads by key and groups by id; a group stands for its files. `within` is the group whose files the keys are. */
export type Targets = { keys?: string[]; groups?: string[]; within?: string } | 'all';

export type AddOutcome =
  | { kind: 'added' | 'existing'; key: string }
  /** It differs from the unfinished download `url` only in its signature; nothing was added. */
  | { kind: 'resigned'; key: string }
  | { kind: 'refused'; problem: Problem };

/** The part of `File` that reading a partial file needs. */
export interface PartialFile {
  size: number;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

/** Everything that a page can ask of the engine: what it sends, and what comes back. */
export interface EngineCommands {
  /**
   * One outcome for each file, in order, with its download's key. `separately` adds a re-signed link as its own
   * download. `anew` does so for any link, and leaves alone whatever is held under the same address.
   */
  add(input: { files: FileSpec[]; separately?: boolean; anew?: boolean; paused?: boolean }): AddOutcome[];
  /** To a group that exists, it adds. A file takes the place of the one that had its path; `drop` names more paths. */
  addGroup(
    input: Pick<CollectionGroup, 'id' | 'name'> &
      Partial<Pick<CollectionGroup, 'link' | 'selection' | 'leftOut'>> & {
        files: FileSpec[];
        drop?: string[];
      },
  ): void;
  /** One small request for each download, which changes nothing. */
  askHost(input: { keys: string[] }): HostAnswer[];
  pause(input: { targets: Targets }): void;
  /** Carries on what is paused, and retries now what waits or is blocked; `only` narrows it to one of those. */
  resume(input: { targets: Targets; only?: 'paused' | 'failing' }): void;
  remove(input: { targets: Targets }): void;
  /**
   * Has these ranges fetched before any others, and at once. Of a paused download only they are fetched, and its row
   * stays paused. They replace what `by` asked before, so no ranges withdraw that. The latest ask goes first.
   */
  askRanges(input: { key: string; by: string; ranges: readonly Range[] }): void;
  startNow(input: { key: string }): void;
  /** Gives downloads, and groups with their files, a new place in the queue, each `step` after the last. */
  reorder(input: { targets: Targets; order: number; step?: number }): void;
  limitSpeed(input: { key: string; bytesPerSecond: number }): void;
  /** Gives a download, or else a group, that is not yet saved a name and a subfolder, which may be empty. */
  setPlace(input: ({ key: string } | { id: string }) & { name: string; folder: string }): void;
  startOver(input: Held): void;
  /** Reads the server's file again from the start, keeps what matches and replaces what does not. */
  compare(input: Held): void;
  repair(input: Held): void;
  /** Completes a file that has every byte, as `unproven`, without the checks that remain. */
  skipChecks(input: Held): void;
  /** Takes what came for the file, goes on past `endless` or `overrun`, or overrules `newer-version` (keeping the stored one). */
  overrule(input: Held): void;
  /** The text of a linked checksum file; undefined where it cannot be read. */
  readChecksumFile(input: { link: FileSpec }): string | undefined;
  setChecksum(input: Held & { checksum: Checksum }): void;
  /** Drops the checksum that the user gave this download, or that an imported file lists for it. */
  forgetChecksum(input: Held): void;
  /** Stores a checksum file and applies it. Gives the names of saved files that `failed` it, and of those that it could not decide. */
  importChecksums(input: Omit<ChecksumList, 'importedAt'>): {
    applied: number;
    failed: string[];
    outranked: string[];
    unchecked: string[];
  };
  forgetChecksums(input: { importedAt: number }): void;
  /**
   * Refused with `other-file`, or with whatever kept the link from being read. With `compare`, another date or tag
   * is no reason: the stored bytes are then read again from the new link.
   */
  replaceLink(input: Held & { link: FileSpec; compare?: boolean }): void;
  /** Adds the download if it is new. Refused like `replaceLink`. Gives its key once the file has been taken in. */
  continueFromFile(input: { file: FileSpec; partial: PartialFile; paused?: boolean }): string;
  /** `free` only after `close()` has succeeded, or where the folder already holds the same content. */
  saved(input: { files: { key: string; generation: number; copies?: SavedCopy[] }[]; free: boolean }): void;
  /** Sets or drops the wish. A wish `byRule` does not apply where the download has one already. */
  saveWhenDone(input: { key: string; wish?: SaveWish; byRule?: boolean; unlessFinished?: boolean }): void;
  saveJobWhenDone(input: { id: string; isAsked: boolean }): void;
  /** A save that nobody was watching has failed. `resume` makes the download complete again. */
  saveFailed(input: { key: string; generation: number; cause: string }): void;
  /** A save found this chunk unreadable or altered: fetch it again. */
  damaged(input: { key: string; generation: number; offset: number }): void;
  changeSettings(input: { changes: Partial<Settings> }): void;
  /** The network is back, or a tab has opened: whatever waits tries at once. */
  wake(input: object): void;
  log(input: { key: string }): LogEntry[];
  /** Stops the engine's own requests and returns those that the browser should make in its place. */
  handToBrowser(input: { key: string }): { generation: number; ranges: Range[] };
  takeBack(input: { key: string }): void;
}

/** The worker's commands: the engine's, and those of the parts beside it. */
export type ServiceCommands = EngineCommands &
  HandlerCommands &
  JobCommands &
  ArchiveCommands &
  ReapCommands &
  RemovalCommands &
  CookieCommands &
  PairingCommands &
  VideoCommands &
  FindingCommands;

/** Only the web app has Background Fetch. */
export type Commands = ServiceCommands & BackgroundFetchCommands;

export type CommandName = keyof Commands;
export type CommandInput<Name extends CommandName> = Parameters<Commands[Name]>[0];
export type CommandOutput<Name extends CommandName> = ReturnType<Commands[Name]>;

/** The functions that carry out a set of commands. */
export type Performers<Set> = {
  [Name in keyof Set]: Set[Name] extends (input: infer Input) => infer Output
    ? (input: Input) => Promise<Output>
    : never;
};

/** Posted to the worker with a `MessagePort`, on which the `CommandResult` comes back. */
export interface CommandMessage<Name extends CommandName = CommandName> {
  type: 'command';
  name: Name;
  input: CommandInput<Name>;
}

export type CommandResult<Output = unknown> = { output: Output } | { problem: Problem };

/** What changed since the last one; broadcast to every tab a few times a second, and never while idle. */
export interface News {
  downloads: Download[];
  removed: string[];
  groups: Group[];
  removedGroups: string[];
  settings?: Settings;
  removals?: Removal[];
  /** Every download that is running now. */
  live: Live[];
  /** From a worker that has just started. The one before it may have been stopped with news unsent. */
  isFirst?: boolean;
}

export const NEWS_CHANNEL = 'keepbytes-news';
/** Held from a service's first news on. One that has only the engine's lock has written nothing yet. */
export const NEWS_LOCK = 'keepbytes-news';

/**
 * While it has work, the worker posts `{ type: HEARTBEAT }` to its tabs and each posts the same back. The answer
 * is an event, which keeps the worker alive; a hidden tab's timers would be too slow for that.
 */
export const HEARTBEAT = 'heartbeat';

/** Held by the worker whose engine may write. */
export const ENGINE_LOCK = 'keepbytes-engine';

/** Whoever is about to take that lock says so here, since a busy worker would keep them waiting for minutes. */
export const HANDOVER_CHANNEL = 'keepbytes-handover';
/** Said there by a page that will give the lock back. Commands wait for that, and are not dropped. */
export const LEND = 'lend';

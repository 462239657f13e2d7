import { join } from 'node:path';
import type { Context } from '../../../app/family';
import { linkToShare, mistypedToShare } from '../../../formats/links/link-secrets';
import type { Checksum } from '../../../model/checksum';
import type { AddOutcome } from '../../../model/command';
import type { FileSpec } from '../../../model/download';
import { problemOf } from '../../../model/problem';
import { digestOf, type Identity } from '../../../storage/disk/control-file';
import { FolderError } from '../../../storage/folder';
import { causeOf } from '../../../text/causes';
import { counted } from '../../../text/units';
import type { Host } from './host';
import type { DownloadOptions, Failure, FileResult } from './types';
import type { Watcher } from './watcher';

/** One file that the folder should hold. */
export interface Wanted {
  file: FileSpec;
  /** Safe. Where it goes, unless the server gives another name. */
  path: string;
  /** No other file of this run may take that path. */
  holdsPath: boolean;
  identity: Identity;
  /** As in `Origin`. */
  collection?: string;
}

/** One call of `download`. */
export interface Run extends Host {
  options: DownloadOptions;
  signal: AbortSignal;
  watcher: Watcher;
  patienceMs: number;
  /** What the checksum files that were given list for it. */
  listedChecksum(file: FileSpec): Checksum | undefined;
  /** These two share a command among the calls that come together. */
  add(file: FileSpec): Promise<AddOutcome | undefined>;
  remove(key: string): Promise<unknown>;
  note(text: string): void;
  /** Ends the run, which rejects with the reason. */
  abort(reason: unknown): void;
  /** For work that cannot be cancelled: rejects as soon as the run is. */
  unlessAborted<Result>(work: Promise<Result>): Promise<Result>;
  /** The same for asking about a link, which also fails once its host has been silent for `patienceMs`. */
  patiently<Result>(link: string, work: Promise<Result>): Promise<Result>;
}

/** Carries a failure through code that throws. */
export class Failed extends Error {
  constructor(
    readonly failure: Failure,
    readonly gaveUp?: boolean,
  ) {
    super(failure.kind);
  }
}

/** The options say which of a link's files to take, or ask what they are. */
export function picksFiles({ include, list }: DownloadOptions): boolean {
  return Boolean(list || include?.length);
}

/** The identity of something that is made for a link besides its file. */
export function identityWithin({ id, link }: Identity, part: string | number): Identity {
  return { id: digestOf(`${id} ${part}`), link };
}

export function shown(link: string): string {
  return URL.canParse(link) ? linkToShare(link) : mistypedToShare(link);
}

export function placeOf({ dir }: Host, { file }: Wanted, path: string): Pick<FileResult, 'link' | 'path'> {
  return { link: shown(file.url), path: join(dir, path) };
}

export function listedAs(
  host: Host,
  wanted: Wanted,
  path = wanted.path,
  size = wanted.file.size,
): FileResult {
  return { ...placeOf(host, wanted, path), state: 'listed', size };
}

/** How the app's own code reaches the service. */
export function sendTo({ service }: Host): Context['send'] {
  const commands = service.commands as unknown as Record<string, (input: unknown) => unknown>;
  return ((name, input) => commands[name]?.(input)) as Context['send'];
}

export function failedBy(error: unknown): Omit<FileResult, 'link'> {
  let failure: Failure = error instanceof Failed ? error.failure : problemOf(error);
  if (error instanceof FolderError)
    failure = { kind: 'folder', failure: error.failure, message: error.message };
  const gaveUp = error instanceof Failed && error.gaveUp;
  return { state: 'failed', failure, cause: causeOfFailure(failure), ...(gaveUp && { gaveUp }) };
}

export function causeOfFailure(failure: Failure): string {
  switch (failure.kind) {
    case 'in-the-way':
      return 'Another file has this name: KeepBytes did not write it for this link, or it has been changed since.';
    case 'none-picked':
      return `None of the ${counted(failure.files, 'file')} of “${failure.name}” was picked.`;
    case 'other-run':
      return 'Another run of KeepBytes is fetching this file, and makes no progress.';
    case 'folder':
      return failure.failure === 'disk-full'
        ? 'The disk is full.'
        : `It could not be written (${failure.message}).`;
    case 'storage-full':
      return 'The disk is full.';
    case 'storage-failed':
      return `It could not be written (${failure.detail}).`;
    default:
      return causeOf(failure);
  }
}

import { MiB } from '../../lib/bytes';
import { isSavable, type Download } from '../download';
import { isFinished, type Status } from '../status';
import type { Copy, FileFacts, Link, ReapCounts } from './reap-address';

export const FILE_TYPES = ['images', 'archives', 'documents', 'audio', 'video'] as const;
export type FileType = (typeof FILE_TYPES)[number];

export interface ReapOptions {
  /** `mirror` keeps pages and what they need; `collect` follows pages and keeps only the matching files. */
  purpose: 'mirror' | 'collect';
  /** How many links away from the start a page may be. */
  depth: number;
  scope: 'folder' | 'host' | 'hosts';
  /** For the scope `hosts`: taken whole, beside the start's own. `*.example.com` covers subdomains. */
  hosts: string[];
  /** With no types and no extensions, every file matches. */
  types: FileType[];
  extensions: string[];
  minBytes: number;
  /** 0 is no limit. */
  maxBytes: number;
  /** Patterns in which `*` stands for any text. A file must match one of `only`; nothing may match `never`. */
  only: string[];
  never: string[];
  sitemaps: boolean;
  obeyRobots: boolean;
  obeyCrawlDelay: boolean;
  /** For each server. */
  connections: number;
  delayMs: number;
  maxAddresses: number;
  /** How many queries of one path are taken; this is what ends a calendar. */
  maxQueries: number;
  /** Takes addresses that look like loops, for a site whose paths really repeat themselves. */
  followLoops?: boolean;
  /** In the extension: requests carry the browser's own cookies for the site. */
  browserLogin?: boolean;
}

export const DEFAULT_REAP_OPTIONS: ReapOptions = {
  purpose: 'mirror',
  depth: 50,
  scope: 'folder',
  hosts: [],
  types: [],
  extensions: [],
  minBytes: 0,
  maxBytes: 0,
  only: [],
  never: [],
  sitemaps: true,
  obeyRobots: true,
  obeyCrawlDelay: true,
  connections: 2,
  delayMs: 0,
  maxAddresses: 100_000,
  maxQueries: 1000,
  followLoops: false,
  browserLogin: false,
};

/** A larger page is neither searched for links nor adjusted. */
export const MAX_PAGE_BYTES = 16 * MiB;

/** The name of the file in which an export describes itself. */
export const MANIFEST_NAME = /^keepbytes-reap-.*\.json$/;

/** What the search for a site's files has found. Its group carries a copy, for the row. */
export interface Crawl {
  /** What the scope is measured from: the start, or where that redirected to. */
  root: string;
  counts: ReapCounts;
  /** What the site's robots.txt asks for between requests, where that is obeyed. */
  crawlDelayMs?: number;
  /** It has script modules or a search index, which a browser does not load from a disk. */
  needsServer?: boolean;
  /** 1 until a run has finished and another begins. */
  run: number;
}

/** A site being reaped. The group of the same id is its row, and holds the downloads of its large files. */
export interface Reap extends Crawl {
  id: string;
  start: string;
  status: Status;
  /** As in its group. */
  heldAt?: string;
  savedIn?: string;
  /** A login given in the start address, for its origin alone. */
  headers?: Record<string, string>;
  options: ReapOptions;
  /** From the site's import maps: the folder that each prefix of a module's name stands for. */
  importPrefixes?: Record<string, string>;
  /** From the same maps: the address that is imported in place of another. */
  importAliases?: Record<string, string>;
  /** This run takes whatever is already stored as it is. */
  fast?: boolean;
  /** Those of the last finished run. */
  earlierOptions?: ReapOptions;
  /** The user has agreed that this run may drop most of what the last one had. */
  acceptsLoss?: boolean;
  /** This run has met more addresses than it may take. */
  isOverLimit?: boolean;
}

/** What an export records of a file, so that it can be taken in again. */
export type ExportedFile = Pick<Link, 'url' | 'role' | 'depth'> &
  Omit<FileFacts, 'direct'> &
  Pick<Copy, 'size' | 'sha256'>;

export interface ReapCommands {
  /**
   * Starts a reap, or another run of the one with this start. With `restoring`, the root of an earlier export, it
   * waits for that export's files and then for Resume.
   */
  reap(input: {
    start: string;
    options: ReapOptions;
    fast?: boolean;
    acceptsLoss?: boolean;
    restoring?: string;
  }): { id: string };
  /** Fetches files that the reap has listed. */
  pickReaped(input: { id: string; urls: string[] }): void;
  /** Takes in the originals from an earlier export. `content` may be only a file's beginning, or absent. */
  restoreReaped(input: { id: string; files: { file: ExportedFile; content?: Blob }[] }): void;
  reapSaved(input: { id: string; run: number; savedIn?: string }): void;
}

/** A mirror and a collection of one address are two rows. Whichever comes first has the first of these ids. */
export function reapIdsOf(start: string, { purpose }: ReapOptions): [string, string] {
  return [`reap:${start}`, `reap:${purpose}:${start}`];
}

/** Its run has gone as far as its options let it. */
export function hasEnded({ state, problem }: Status): boolean {
  return isFinished(state) || problem?.kind === 'address-limit';
}

/** The user may have started a shared download over since. */
export function holdsCopy(download: Download | undefined, { sha256 }: Copy): boolean {
  return download !== undefined && isSavable(download) && download.sha256 === sha256;
}

/** Of a normalised link, without the cost of parsing it. */
export function originOf(url: string): string {
  return url.slice(0, url.indexOf('/', url.indexOf('//') + 2));
}

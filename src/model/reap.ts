import { MiB } from './bytes';
import type { Problem } from './problem';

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
};

/** A larger page is neither searched for links nor adjusted. */
export const MAX_PAGE_BYTES = 16 * MiB;

/** The name of the file in which an export describes itself. */
export const MANIFEST_NAME = /^keepbytes-reap-.*\.json$/;

/** Why an address was left out. */
export type SkipReason =
  'scope' | 'depth' | 'robots' | 'type' | 'size' | 'pattern' | 'loop' | 'queries' | 'addresses' | 'giant';

/**
 * What this run made of an address. `followed` pages were read and not kept; `listed` files wait to be picked;
 * `gone` ones were there in an earlier run.
 */
export type Outcome =
  'new' | 'changed' | 'unchanged' | 'gone' | 'failed' | 'skipped' | 'moved' | 'followed' | 'listed';

/**
 * `part` is something a page needs to be shown; `picked` was chosen by the user from a list; `download` is where a
 * link in the scope redirects to, outside it.
 */
export const ROLES = ['start', 'link', 'part', 'sitemap', 'robots', 'picked', 'download'] as const;
export type Role = (typeof ROLES)[number];

/** One address that a reap has met. Those without an outcome are its frontier. */
export interface Address {
  reap: string;
  url: string;
  role: Role;
  depth: number;
  /** The page on which it was first found. */
  from?: string;
  /** How many redirects led here. */
  hops?: number;
  outcome?: Outcome;
  reason?: SkipReason;
  problem?: Problem;
  movedTo?: string;
  /** The download of this URL holds its copy. */
  kept?: boolean;
}

export interface SiteCookie {
  origin: string;
  path: string;
  name: string;
  value: string;
  expiresAt?: number;
}

/** Addresses by outcome; `waiting` is the frontier. */
export type ReapCounts = Partial<Record<Outcome | 'waiting', number>>;

/** How the search for a site's files stands. Its group carries a copy, for the row. */
export interface Crawl {
  state: 'running' | 'waiting' | 'paused' | 'blocked' | 'done' | 'saved';
  problem?: Problem;
  counts: ReapCounts;
  /** What the site's robots.txt asks for between requests, where that is obeyed. */
  crawlDelayMs?: number;
  /** 1 until the first refresh. */
  run: number;
}

/** A site being reaped. The group of the same id holds its files. */
export interface Reap extends Crawl {
  id: string;
  start: string;
  /** What the scope is measured from: the start, or where that redirected to. */
  root: string;
  /** The start has given a page, so no later redirect moves the scope. */
  rooted?: boolean;
  /** A login given in the start address, for its origin alone. */
  headers?: Record<string, string>;
  options: ReapOptions;
  runStartedAt: number;
  /** This run takes whatever is already stored as it is. */
  fast?: boolean;
  cookies: SiteCookie[];
}

/** What an export records of a file, so that it can be taken in again. */
export interface ExportedFile extends Pick<Address, 'url' | 'role' | 'depth'> {
  /** Of the server's bytes. */
  size: number;
  sha256: string;
  name?: string;
  type?: string;
  charset?: string;
  etag?: string;
  lastModified?: string;
}

export interface ReapCommands {
  /**
   * Starts a reap, or another run of the one with this start. With `restoring`, the root of an earlier export, it
   * waits for that export's files and then for Resume.
   */
  reap(input: { start: string; options: ReapOptions; fast?: boolean; restoring?: string }): { id: string };
  /** Fetches files that the reap has listed. */
  pickReaped(input: { id: string; urls: string[] }): void;
  /** Takes in the originals from an earlier export. `content` may be only a file's beginning, or absent. */
  restoreReaped(input: { id: string; files: { file: ExportedFile; content?: Blob }[] }): void;
  reapSaved(input: { id: string; run: number }): void;
}

export function reapIdOf(start: string): string {
  return `reap:${start}`;
}

export function isReapId(id: string): boolean {
  return id.startsWith('reap:');
}

/** Of a normalised link, without the cost of parsing it. */
export function originOf(url: string): string {
  return url.slice(0, url.indexOf('/', url.indexOf('//') + 2));
}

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

/** Why an address was left out. */
export type SkipReason =
  'scope' | 'depth' | 'robots' | 'type' | 'size' | 'pattern' | 'loop' | 'queries' | 'addresses' | 'giant';

/**
 * What this run made of an address. `followed` pages were read and not kept; `listed` files wait to be picked;
 * `gone` ones were there in an earlier run.
 */
export type Outcome =
  'new' | 'changed' | 'unchanged' | 'gone' | 'failed' | 'skipped' | 'moved' | 'followed' | 'listed';

/** `part` is something a page needs to be shown; `picked` was chosen by the user from a list. */
export type Role = 'start' | 'link' | 'part' | 'sitemap' | 'picked';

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

/** A site being reaped. The group of the same id holds its files. */
export interface Reap {
  id: string;
  start: string;
  /** What the scope is measured from: the start, or where that redirected to. */
  root: string;
  /** A login given in the start address, for its origin alone. */
  headers?: Record<string, string>;
  options: ReapOptions;
  run: number;
  /** This run takes whatever is already stored as it is. */
  fast?: boolean;
  state: 'running' | 'waiting' | 'paused' | 'blocked' | 'done';
  problem?: Problem;
  counts: ReapCounts;
  cookies: SiteCookie[];
  /** The origins that have addresses in the frontier. */
  origins: string[];
}

export function reapIdOf(start: string): string {
  return `reap:${start}`;
}

export function isReapId(id: string): boolean {
  return id.startsWith('reap:');
}

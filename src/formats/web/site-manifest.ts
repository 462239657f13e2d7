import * as v from 'valibot';
import { safeName } from '../files/file-name';
import { keyOf } from '../../model/link';
import {
  DEFAULT_REAP_OPTIONS,
  FILE_TYPES,
  MANIFEST_NAME,
  type ExportedFile,
  type ReapOptions,
} from '../../model/jobs/reap';
import { ROLES } from '../../model/jobs/reap-address';
import { unusable } from '../unusable';

export interface ManifestFile extends ExportedFile {
  path: string;
  /** Turns the adjusted file back into the server's. */
  undo?: [offset: number, length: number, text: string][];
  /** In place of `undo`, where that would hold a secret: it still tells the adjusted file from an edited one. */
  adjustedSha256?: string;
}

/** What an export says of itself, so that a browser with empty storage can refresh it. It holds no login or cookie. */
export interface Manifest {
  version: 1;
  start: string;
  root: string;
  options: ReapOptions;
  files: ManifestFile[];
  /** Until a save has ended: what earlier ones wrote, which the folder may still hold. */
  earlier?: ManifestFile[];
}

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const link = v.pipe(v.string(), v.regex(/^(https?|ftp):\/\//), v.url(), v.transform(keyOf));
const header = v.optional(v.pipe(v.string(), v.regex(/^[ -~\x80-\xff]*$/)));
const hash = v.pipe(v.string(), v.regex(/^[\da-f]{64}$/));
const texts = v.array(v.string());

const FILE = v.object({
  url: link,
  role: v.picklist(ROLES),
  depth: count,
  path: v.string(),
  size: count,
  sha256: hash,
  adjustedSha256: v.optional(hash),
  name: v.optional(v.string()),
  type: header,
  charset: header,
  etag: header,
  lastModified: header,
  undo: v.optional(v.array(v.tuple([count, count, v.string()]))),
});

const SCHEMA = v.object({
  version: v.literal(1),
  start: link,
  root: link,
  // An option that a later release adds takes its default. No file can ask for the browser's login.
  options: v.partial(
    v.object({
      purpose: v.picklist(['mirror', 'collect']),
      depth: count,
      scope: v.picklist(['folder', 'host', 'hosts']),
      hosts: texts,
      types: v.array(v.picklist(FILE_TYPES)),
      extensions: texts,
      minBytes: count,
      maxBytes: count,
      only: texts,
      never: texts,
      sitemaps: v.boolean(),
      obeyRobots: v.boolean(),
      obeyCrawlDelay: v.boolean(),
      connections: v.pipe(count, v.minValue(1)),
      delayMs: count,
      maxAddresses: count,
      maxQueries: count,
      followLoops: v.boolean(),
    }),
  ),
  files: v.array(FILE),
  earlier: v.optional(v.array(FILE)),
});

export function manifestName(siteName: string): string {
  return safeName(`keepbytes-reap-${siteName}.json`);
}

export function isManifestName(name: string): boolean {
  return MANIFEST_NAME.test(name);
}

export function parseManifest(text: string, name: string): Manifest {
  try {
    const manifest = v.parse(SCHEMA, JSON.parse(text));
    return { ...manifest, options: { ...DEFAULT_REAP_OPTIONS, ...manifest.options } };
  } catch {
    throw unusable(`${name} is damaged, or from a newer KeepBytes. Reap the site from its address instead.`);
  }
}

// NAME.part.keepbytes says what NAME.part holds: a line with the format and a CRC-32 of the rest, and then JSON.
// It has no link and no header, since either may hold a secret.
import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { addRange, subtractRanges, type RangeSet } from '../../lib/range';
import type { Download, Source } from '../../model/download';
import { unsignedOf } from '../../model/link';
import type { Owner } from './owner';
import { attempt } from './places';

const FORMAT = 1;
export const CONTROL_ENDING = '.keepbytes';

/** What a run knows a file by, before it has asked the server. */
export interface Identity {
  /** The same from run to run, also for a newer version. */
  id: string;
  /** A digest of its link. */
  link: string;
  /** The checksum that its host lists. */
  listed?: string;
}

export type ChunkRow = [start: number, length: number, crc: number, source: number];

/** What servers have taught, and what speaks for and against the bytes. A proof is always made anew. */
const KEPT = [
  ...['name', 'version', 'total', 'totalFrom', 'totalConfirmed', 'publishedChecksum', 'checksumSought'],
  ...['elapsedMs', 'suspect', 'verifiedUpTo', 'seams', 'joined', 'underTag', 'underDate', 'doubts'],
  'secondReading',
] as const satisfies (keyof Download)[];
const KEPT_OF_SOURCE = ['ranges', 'ceiling', 'understates', 'vouches', 'resolvesAnew', 'route'] as const;

export type Facts = Pick<Download, (typeof KEPT)[number]> & {
  sources: (Pick<Source, (typeof KEPT_OF_SOURCE)[number] | 'resource'> & { link: string })[];
};

export interface Control extends Identity {
  owner?: Owner;
  facts?: Facts;
  chunks: ChunkRow[];
}

export function digestOf(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, 22);
}

function only<Whole, Key extends keyof Whole>(whole: Whole, keys: readonly Key[]): Pick<Whole, Key> {
  return Object.fromEntries(keys.map((key) => [key, whole[key]])) as Pick<Whole, Key>;
}

export function factsOf(download: Download): Facts {
  const sources = download.sources.map((source) => ({
    ...only(source, [...KEPT_OF_SOURCE, 'resource']),
    link: digestOf(unsignedOf(source.url)),
  }));
  return { ...only(download, KEPT), sources };
}

/** A new download with what an earlier run learned of it. Only these chunks count as stored. */
export function withFacts(fresh: Download, facts: Facts, chunks: readonly ChunkRow[]): Download {
  const stored = chunks.reduce<RangeSet>(
    (set, [start, length]) => addRange(set, { start, end: start + length }),
    [],
  );
  const sources = fresh.sources.map((source) => {
    const known = facts.sources.find(({ link }) => link === digestOf(unsignedOf(source.url)));
    return known ? { ...source, ...only(known, [...KEPT_OF_SOURCE, 'resource']) } : source;
  });
  const suspect = subtractRanges(facts.suspect, subtractRanges(facts.suspect, stored));
  const name = fresh.given.name ? fresh.name : facts.name;
  return { ...fresh, ...only(facts, KEPT), name, sources, stored, suspect };
}

/** JSON has no infinity, and reads a number that is too large as that. */
export function controlText(control: Control): string {
  const json = JSON.stringify(control).replace('"verifiedUpTo":null', '"verifiedUpTo":1e999');
  return `KeepBytes control ${FORMAT} ${crc32(json)}\n${json}`;
}

/** It is there and unreadable, as a power cut may leave it. One of a later format is not damaged. */
export function isDamaged(path: string): boolean {
  const text = attempt(() => readFileSync(path, 'utf8'));
  const format = Number(/^KeepBytes control (\d+) /.exec(text ?? '')?.[1] ?? 0);
  return text !== undefined && format <= FORMAT && !readControl(path);
}

/** Undefined for one that is gone, damaged, or of a later format. */
export function readControl(path: string): (Control & { touched: number }) | undefined {
  return attempt(() => {
    const [head, json = ''] = readFileSync(path, 'utf8').split('\n');
    if (head !== `KeepBytes control ${FORMAT} ${crc32(json)}`) return undefined;
    return { ...(JSON.parse(json) as Control), touched: statSync(path).mtimeMs };
  });
}

import { hasHashes, type Changes, type Doubt, type Download, type Version } from '../../../model/download';
import { hostOf } from '../../../model/link';
import type { Head } from '../../http/head';
import type { Exchange, Verdict } from './verdict';

/** How far a date that follows the clock may stray from it. */
const CLOCK_SLACK_MS = 10_000;
/** Long enough for a date that follows the clock to move on by a second. */
const RECHECK_MS = 1500;

export interface SameFile {
  kind: 'same';
  learned: Changes;
}

/** Holds the reply's validators against those first seen. */
export function classifyIdentity(exchange: Exchange, head: Head): SameFile | Verdict {
  const { download, now } = exchange;
  const { version } = download;
  const { etag, lastModified, type, charset, place } = head;
  if (!version) {
    const first: Version = { etag, lastModified, type, charset, place, seenAt: now };
    return same(download, etag || lastModified ? [] : ['no-validator'], first);
  }
  const dates = download.doubts.includes('clock-date')
    ? 'unknown'
    : compare(version.lastModified, lastModified, dateOf);
  const tags = compare(version.etag, etag, bareTag);
  // A published checksum decides in the end, and mirrors have their own dates.
  if (hasHashes(download)) return same(download, []);
  if (tags === 'differ' && dates !== 'agree') return changed(dates === 'differ' ? 'date' : 'tag');
  if (dates === 'differ') return classifyMovedDate(exchange, version, lastModified ?? '');
  if (tags === 'differ') return same(download, ['several-tags']);
  if (tags === 'unknown' && dates === 'unknown') return same(download, ['no-validator']);
  // A change of route can show a validator that was hidden.
  return same(download, [], !version.etag && etag ? { ...version, etag } : undefined);
}

/** A file that was just replaced and a date that follows the clock look alike, until the date is seen to move again. */
function classifyMovedDate(
  { download, source, now, drift }: Exchange,
  version: Version,
  lastModified: string,
): SameFile | Verdict {
  const moved = Date.parse(lastModified) - Date.parse(version.lastModified ?? '');
  if (!(moved > 0 && Math.abs(moved - (now - version.seenAt)) <= CLOCK_SLACK_MS)) return changed('date');
  if (drift && now - drift.at >= RECHECK_MS) {
    return drift.lastModified === lastModified ? changed('date') : same(download, ['clock-date']);
  }
  const problem = { kind: 'odd-reply', host: hostOf(source.url) } as const;
  return { kind: 'wait', problem, ms: RECHECK_MS, drift: drift ?? { lastModified, at: now } };
}

function compare(
  known: string | undefined,
  seen: string | undefined,
  bare: (value: string) => string,
): 'agree' | 'differ' | 'unknown' {
  if (known === undefined || seen === undefined) return 'unknown';
  return bare(known) === bare(seen) ? 'agree' : 'differ';
}

function dateOf(value: string): string {
  return String(Date.parse(value) || value);
}

/** Servers weaken a tag, or add a suffix to it, on replies that they might compress. */
function bareTag(etag: string): string {
  return etag.replace(/^W\/|"/g, '').replace(/[-:;](gzip|br|zstd|deflate|df)$/, '');
}

function same(download: Download, doubts: Doubt[], version?: Version): SameFile {
  const added = doubts.filter((doubt) => !download.doubts.includes(doubt));
  return {
    kind: 'same',
    learned: { ...(version && { version }), ...(added.length && { doubts: [...download.doubts, ...added] }) },
  };
}

function changed(evidence: 'date' | 'tag'): Verdict {
  return { kind: 'ask', problem: { kind: 'changed', evidence } };
}

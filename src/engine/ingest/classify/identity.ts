import { hasHashes, type Changes, type Version } from '../../../model/download';
import { LEAST_AGE_MS, bareTag, withDoubt, type Validators } from '../../../model/evidence';
import { isPlaceholderDate } from '../../../model/net/placeholders';
import type { Head } from '../../http/head';
import type { Exchange, Verdict } from './verdict';

/** How far a date that follows the clock may stray from it. */
const CLOCK_SLACK_MS = 10_000;

export interface SameFile {
  kind: 'same';
  learned: Changes;
}

/** NaN without a date. The server's clock is the one that dated the file. */
export function ageOf({ lastModified = '', date = '' }: Head, now: number): number {
  return (Date.parse(date) || now) - Date.parse(lastModified);
}

export function validatorsOf(head: Head, now: number): Validators {
  const { etag, lastModified = '' } = head;
  const modified = Date.parse(lastModified);
  const isOld = ageOf(head, now) >= LEAST_AGE_MS && !isPlaceholderDate(lastModified);
  // A weak tag does not promise the same bytes: Apache sends one just when the file may still be changing.
  const tag = isOld || !etag?.startsWith('W/') ? bareTag(etag) : undefined;
  return { tag: tag || undefined, oldDate: isOld ? modified : undefined };
}

/** Holds the reply's validators against those first seen. */
export function classifyIdentity({ download, now }: Exchange, head: Head): SameFile | Verdict {
  const { version, doubts } = download;
  const { etag, lastModified, type, charset, place, chunked } = head;
  if (!version) {
    const dateIsOld = validatorsOf(head, now).oldDate !== undefined;
    const unsized = head.encoded || (head.total ?? head.length) === undefined || undefined;
    const first = { etag, lastModified, type, charset, place, chunked, unsized, dateIsOld, seenAt: now };
    return { kind: 'same', learned: { version: first } };
  }
  const otherDate = differs(dateOf(version.lastModified), dateOf(lastModified));
  const otherTag = differs(bareTag(version.etag), bareTag(etag));
  const doubt = otherDate ? 'moving-date' : otherTag ? 'several-tags' : undefined;
  const learned: Changes = {
    ...(doubt && { doubts: withDoubt(download, doubt) }),
    // A change of route can show a tag that was hidden.
    ...(!version.etag && etag && { version: { ...version, etag } }),
  };
  // A checksum decides in the end, and mirrors have their own dates.
  if (hasHashes(download)) return { kind: 'same', learned };
  if (doubts.includes('moving-date')) return { kind: 'same', learned };
  if (otherDate && (otherTag || (version.dateIsOld && !followsClock(version, head, now))))
    return { kind: 'ask', problem: { kind: 'changed', evidence: 'date' } };
  return otherTag && !doubts.includes('unsteady-tag') ? { kind: 'other-tag' } : { kind: 'same', learned };
}

/** On a server whose clock is behind ours, the present looks like an old date. */
function followsClock(version: Version, { lastModified = '' }: Head, now: number): boolean {
  const moved = Date.parse(lastModified) - Date.parse(version.lastModified ?? '');
  return moved > 0 && Math.abs(moved - (now - version.seenAt)) <= CLOCK_SLACK_MS;
}

function differs(known: string | undefined, seen: string | undefined): boolean {
  return known !== undefined && seen !== undefined && known !== seen;
}

function dateOf(value: string | undefined): string | undefined {
  return value && String(Date.parse(value) || value);
}

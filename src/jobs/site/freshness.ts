import type { Download } from '../../model/download';
import type { FileFacts } from '../../model/jobs/reap-address';

const DAY_MS = 86_400_000;
/** Build systems and archives that drop dates leave these: 1970, or the start of ZIP's calendar. */
const FIRST_REAL_DATE = Date.UTC(1981, 0);

/** What a file has that can tell whether the server's is still the same. */
export function validatorsOf({ etag, lastModified }: FileFacts, seenAt: number): FileFacts {
  const date = Date.parse(lastModified ?? '');
  // An ETag beside a made-up date is usually made from it.
  if (date < FIRST_REAL_DATE || date > seenAt + DAY_MS) return {};
  return { etag, lastModified: Number.isNaN(date) ? undefined : lastModified };
}

export function factsOf({ version, total, sources }: Download): FileFacts {
  const { type, charset } = version ?? {};
  const validators = version && validatorsOf(version, version.seenAt);
  return { size: total, type, charset, ...validators, direct: sources[0]?.route === 'direct' };
}

export function conditionalHeaders(facts: FileFacts, now: number): Record<string, string> {
  // From a page these need a preflight, which few servers answer.
  if (facts.direct) return {};
  const { etag, lastModified } = validatorsOf(facts, now);
  // Apache appends this when it compresses, and then fails to recognise it.
  if (etag)
    return { 'if-none-match': etag.endsWith('-gzip"') ? `${etag}, ${etag.replace(/-gzip"$/, '"')}` : etag };
  return lastModified ? { 'if-modified-since': lastModified } : {};
}

/** Whether two replies' heads are of one version; undefined where only the bytes can tell. */
export function isSameVersion(a: FileFacts, b: FileFacts): boolean | undefined {
  const agree = (fact: keyof FileFacts): boolean | undefined =>
    a[fact] === undefined || b[fact] === undefined ? undefined : a[fact] === b[fact];
  if (agree('size') === false || agree('lastModified') === false) return false;
  // Servers behind one name may each have their own tag for the same file.
  return (agree('size') && (agree('etag') ?? agree('lastModified'))) || undefined;
}

import type { Reply } from '../engine/ports';
import type { Download } from '../model/download';

const DAY_MS = 86_400_000;
/** Build systems and archives that drop dates leave these: 1970, or the start of ZIP's calendar. */
const FIRST_REAL_DATE = Date.UTC(1981, 0);

/** What a stored copy has that can tell whether the server's file is still the same. */
function validatorsOf({ version }: Download): { etag?: string; lastModified?: string } {
  if (!version) return {};
  const { etag, lastModified, seenAt } = version;
  const date = Date.parse(lastModified ?? '');
  // An ETag beside a made-up date is usually made from it.
  if (date < FIRST_REAL_DATE || date > seenAt + DAY_MS) return {};
  return { etag, lastModified: Number.isNaN(date) ? undefined : lastModified };
}

export function conditionalHeaders(copy: Download): Record<string, string> {
  // From a page these need a preflight, which few servers answer.
  if (copy.sources[0]?.route === 'direct') return {};
  const { etag, lastModified } = validatorsOf(copy);
  // Apache appends this when it compresses, and then fails to recognise it.
  if (etag)
    return { 'if-none-match': etag.endsWith('-gzip"') ? `${etag}, ${etag.replace(/-gzip"$/, '"')}` : etag };
  return lastModified ? { 'if-modified-since': lastModified } : {};
}

/** What the head of a full reply says of the stored copy; undefined where only its bytes can tell. */
export function isSameByHead(copy: Download, reply: Reply, length: number | undefined): boolean | undefined {
  if (length === undefined || copy.total === undefined) return undefined;
  if (length !== copy.total) return false;
  const { etag, lastModified } = validatorsOf(copy);
  const agrees = etag ? etag === reply.header('etag') : lastModified === reply.header('last-modified');
  return (etag ?? lastModified) && agrees ? true : undefined;
}

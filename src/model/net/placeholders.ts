// Validators that a server gives to every file and every version, and which so vouch for nothing.

/** Reproducible builds date every file 1970 (Nix), 1980 (ZIP tools, App Engine) or 1985 (npm). */
const FIRST_REAL_DATE = Date.UTC(1986, 0, 1);
/** One digit repeated, a word for "nothing", or the MD5, SHA-1 or SHA-256 of no bytes. */
const BLANK_TAG =
  /^(0x)?([-0]*|(\w)\3{7,}(-\d+)?|0{4,}-\d+|null|nil|none|undefined|unknown|etag|n\/a|dummy|placeholder|\*|(d41d8cd98f00b204|da39a3ee5e6b4b0d|e3b0c44298fc1c14)[\da-f]+(-\d+)?)$/i;

export function isPlaceholderDate(lastModified = ''): boolean {
  // `Date.parse` takes Go's zero time, in the year 1, for 2001.
  return Date.parse(lastModified) < FIRST_REAL_DATE || / 0001 /.test(lastModified);
}

export function isPlaceholderTag(etag: string, lastModified = ''): boolean {
  const tag = etag.replace(/^W\/|"/g, '');
  if (BLANK_TAG.test(tag)) return true;
  if (!isPlaceholderDate(lastModified)) return false;
  // nginx, Express and Apache make a tag of the size and the date, in seconds or finer.
  const seconds = Date.parse(lastModified) / 1000;
  const parts = tag.split('-');
  return parts.length > 1 && [1, 1e3, 1e6].some((unit) => parts.includes((seconds * unit).toString(16)));
}

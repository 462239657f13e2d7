import { hexOf } from '../../lib/bytes';
import type { Algorithm, Checksum, Digest } from '../../model/checksum';
import { unusable } from '../unusable';
import { bytesOfLatin1, percentDecoded } from '../links/percent';

const DIGEST_BYTES = { sha512: 64, sha256: 32, sha1: 20, md5: 16 } as const;
type Published = keyof typeof DIGEST_BYTES;
const PUBLISHED = Object.keys(DIGEST_BYTES) as Published[];
const KNOWN = 'SHA-512, SHA-256, SHA-1 or MD5';

/** `SHA-256`, `sha256sum`, OpenSSL's `SHA2-256` and the like. */
export function algorithmNamed(label: string): Algorithm | undefined {
  const name = label
    .toLowerCase()
    .replace(/^sha2-(?=\d)/, 'sha')
    .replace(/[-_\s]|sum$/g, '');
  return name === 'sha' ? 'sha1' : PUBLISHED.find((algorithm) => algorithm === name);
}

/** A hex or base64 value. Its length gives the algorithm, which must agree with `label` where there is one. */
export function digestOf(value: string, label?: string): Digest | undefined {
  if (!value) return undefined;
  const hex = /^[\da-f]+$/i.test(value) ? value.toLowerCase() : base64ToHex(value);
  const algorithm = PUBLISHED.find((candidate) => DIGEST_BYTES[candidate] * 2 === hex.length);
  if (!algorithm || (label !== undefined && algorithmNamed(label) !== algorithm)) return undefined;
  return { algorithm, hex };
}

/** One checksum as people copy it: bare, labelled (`sha256:…`, SRI), in spaced pairs, or a checksum file's line. */
export function parseChecksum(text: string): Digest | undefined {
  const clean = text
    .replace(/\p{Format}/gu, '')
    .trim()
    .replace(/^["'`](.*)["'`]$/, '$1');
  // Several checksums, perhaps with their line breaks lost: the first need not be the one that was meant.
  if (new Set(clean.toLowerCase().match(/\b[\da-f]{32,}\b/g)).size > 1) return undefined;
  const labelled =
    /^(md5|sha[-_ ]?(?:2-)?(?:1|256|512))(?:sum| checksum| hash)?(?: ?\(.*\))?[-:=\s]+(.+)$/is.exec(clean);
  const value = labelled?.[2] ?? clean.replace(/^\S+\.\w+: +/, '');
  const joined = /^[\da-f]{2,8}([\s:]+[\da-f]{2,8})+$/i.test(value) ? value.replace(/[\s:]/g, '') : value;
  return digestOf(/^(?:0x(?=[\da-f]{32}))?(\S+)(?:[ \t].*)?$/i.exec(joined)?.[1] ?? '', labelled?.[1]);
}

/** Also one that is cut short, which must be refused and not overlooked. */
export function looksLikeHash(text: string): boolean {
  return /^((md5|sha-?\d+)(sum)?[-:= ] {0,3}([\w+/-]{22,}=*)|(?=\d*[a-f])[\da-f]{24,})$/i.test(text);
}

/** A checksum from the user's own list, of the algorithm `label` if that is given. Throws a `ProblemError` if it is none. */
export function givenChecksum(text: string, label?: string): Checksum {
  const digest = parseChecksum(text);
  if (digest && (!label || algorithmNamed(label) === digest.algorithm)) return { ...digest, from: 'user' };
  const kind = label?.replace(' ', '').toUpperCase() ?? KNOWN;
  if (label && !algorithmNamed(label))
    throw unusable(`A ${kind} checksum cannot be checked. Remove it, or give a ${KNOWN} value.`);
  throw unusable(`The checksum “${text.slice(0, 140)}” is not a whole ${kind} value. Correct or remove it.`);
}

/** The checksum in a link's fragment: `#sha256=…`, as package indexes write it, `#checksum=md5:…` and the like. */
export function checksumInLink(link: string): Checksum | undefined {
  const fragment = percentDecoded(/#.*/.exec(link)?.[0] ?? '');
  const [, label, value] =
    /[#&!=(](md5|sha-?\d+(?:[-_]\d{3})?|blake\d\w*)(?:sum)?(?:[=:!]|-(?=[^&]{22}))([^&)]*)/i.exec(fragment) ??
    [];
  const text = value ?? /[#&](?:checksum|hash|digest)=([\da-f]{32,})/i.exec(fragment)?.[1];
  return text === undefined ? undefined : givenChecksum(text, label);
}

function base64ToHex(value: string): string {
  // The lengths that encode 16, 20, 32 and 64 bytes. Without padding, the last digit must have no spare bits.
  const isDigest =
    /^(?:[\w+/-]{21}[AQgw](?:==)?|(?:[\w+/-]{26}|[\w+/-]{42})[AEIMQUYcgkosw048]=?|[\w+/-]{85}[AQgw](?:==)?)$/;
  return isDigest.test(value) ? hexOf(bytesOfLatin1(atob(value.replace(/-/g, '+').replace(/_/g, '/')))) : '';
}

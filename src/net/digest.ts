// Digest logins (RFC 7616).
import { sha512_256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { md5, sha256 } from 'hash-wasm';
import { bytesOfLatin1 } from '../formats/links/percent';

type Hash = (bytes: Uint8Array) => Promise<string>;

const HASHES: Record<string, Hash> = {
  'SHA-512-256': async (bytes) => bytesToHex(sha512_256(bytes)),
  'SHA-256': sha256,
  MD5: md5,
};
const PART = /([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;

export interface Challenge {
  /** By lower-case name. */
  parameters: Record<string, string>;
  /** How often its nonce has been used. */
  uses: number;
}

/** The first Digest challenge in a WWW-Authenticate header that can be answered, else the first of them. */
export function digestChallengeOf(header: string): Challenge | undefined {
  const offers: Record<string, string>[] = [];
  let current: Record<string, string> = {};
  for (const [, name = '', quoted, bare] of header.matchAll(PART)) {
    const value = quoted?.replace(/\\(.)/g, '$1') ?? bare;
    if (value !== undefined) current[name.toLowerCase()] = value;
    else if (/^digest$/i.test(name)) offers.push((current = {}));
    else current = {};
  }
  const parameters = offers.find(hashOf) ?? offers[0];
  return parameters && { parameters, uses: 0 };
}

function hashOf({ algorithm = 'MD5' }: Record<string, string>): Hash | undefined {
  return HASHES[algorithm.toUpperCase().replace(/-SESS$/, '')];
}

/** `login` is `user:password`, one byte to a character. Undefined where the algorithm is unknown. */
export async function answerDigest(
  challenge: Challenge,
  login: string,
  { method = 'GET', url, body = '' }: { method?: string; url: string; body?: string },
  cnonce: string = crypto.randomUUID().replaceAll('-', ''),
): Promise<string | undefined> {
  const { realm = '', nonce = '', opaque, algorithm, qop: offered } = challenge.parameters;
  const hasher = hashOf(challenge.parameters);
  if (!hasher) return undefined;
  const hash = (...parts: string[]): Promise<string> => hasher(bytesOfLatin1(parts.join(':')));
  const [username = '', ...password] = login.split(':');
  const { pathname, search } = new URL(url);
  const uri = pathname + search;
  const nc = (++challenge.uses).toString(16).padStart(8, '0');
  const qop = offered && (/auth(?!-)/i.test(offered) ? 'auth' : 'auth-int');

  let secret = await hash(username, realm, ...password);
  if (/-sess$/i.test(algorithm ?? '')) secret = await hash(secret, nonce, cnonce);
  const request = await hash(
    method,
    uri,
    ...(qop === 'auth-int' ? [await hasher(new TextEncoder().encode(body))] : []),
  );
  const response = await hash(secret, nonce, ...(qop ? [nc, cnonce, qop] : []), request);

  const quoted = Object.entries({ username, realm, nonce, uri, response, opaque, ...(qop && { cnonce }) });
  const bare = Object.entries({ algorithm, ...(qop && { qop, nc }) });
  const fields = [
    ...quoted.flatMap(([name, value]) =>
      value === undefined ? [] : `${name}="${value.replace(/["\\]/g, '\\$&')}"`,
    ),
    ...bare.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`)),
  ];
  return `Digest ${fields.join(', ')}`;
}

import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checksumFor, parseChecksumFile } from '../../../src/formats/checksums/checksum-file';
import { parseChecksum } from '../../../src/formats/checksums/checksum-text';
import { digestsOf, duplicatesOf, mediaTypeOf } from '../../../src/formats/http/reply-headers';
import { hasSamples, sample, samplePath } from './samples';

const hash = (algorithm, text, encoding = 'hex') => createHash(algorithm).update(text).digest(encoding);
const [a, b] = [hash('sha256', 'a'), hash('sha256', 'b')];

test('every spelling of a checksum gives the same digest', () => {
  fc.assert(
    fc.property(fc.constantFrom('md5', 'sha1', 'sha256', 'sha512'), fc.string(), (algorithm, content) => {
      const [hex, base64, base64url] = ['hex', 'base64', 'base64url'].map((form) =>
        hash(algorithm, content, form),
      );
      const spellings = [
        ...[hex, ` ${hex.toUpperCase()}\r\n`, base64, base64url, `"${hex}"`, hex.replace(/../g, '$& ')],
        ...[`${algorithm}:${hex}`, `${algorithm}-${base64}`, `${algorithm.replace('sha', 'SHA-')} = ${hex}`],
        ...[`${hex} *disk.iso`, `${algorithm.toUpperCase()} (disk.iso) = ${hex}`],
      ];
      for (const text of spellings) expect(parseChecksum(text), text).toEqual({ algorithm, hex });
    }),
    { seed: 1 },
  );
});

test.each(['', 'hello', a.slice(1), `md5:${a}`, `sha3-256:${a}`, hash('sha384', 'a'), `${a}  a ${b}  b`])(
  '%j is no checksum',
  (text) => expect(parseChecksum(text)).toBeUndefined(),
);

test('a checksum file gives the named file its own strongest hash', () => {
  const text = `\ufeffRelease 1\r\n\r\n${hash('md5', 'a')}  a b.iso\r\n${a} *./a b.iso\r\nSHA256 (b.iso) = ${b}`;
  expect(checksumFor(text, 'a b.iso')).toEqual({ algorithm: 'sha256', hex: a, from: 'checksum-file' });
  expect(checksumFor(text, 'b.iso').hex).toBe(b);
  expect(checksumFor(text, 'c.iso')).toBeUndefined();
  expect(checksumFor(`${a}\n`, 'c.iso').hex).toBe(a);
});

test('one name in two folders gives no checksum', () => {
  expect(checksumFor(`${a}  x86/disk.iso\n${b}  arm/disk.iso`, 'disk.iso')).toBeUndefined();
  expect(checksumFor(`${a}  x86/disk.iso`, 'arm/disk.iso')).toBeUndefined();
});

test('only the signed part of a clearsigned file counts', () => {
  const text = `${b}  a\n-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n${a}  a\n-----BEGIN PGP SIGNATURE-----\n\n${hash('sha512', 'x', 'base64')}\n-----END PGP SIGNATURE-----`;
  expect(parseChecksumFile(text)).toEqual({
    signed: true,
    entries: [{ algorithm: 'sha256', hex: a, name: 'a' }],
  });
});

test.skipIf(!hasSamples)('published checksum files give every name its hash', () => {
  for (const file of readdirSync(samplePath('checksums'))) {
    const text = sample(`checksums/${file}`);
    const lines = text.split('\n').filter((line) => /[\da-f]{64}/.test(line));
    expect(parseChecksumFile(text).entries).toHaveLength(lines.length);
    for (const line of lines) {
      const name = /\((.*)\)/.exec(line)?.[1] ?? line.slice(66);
      expect(line).toContain(checksumFor(text, name).hex);
    }
  }
});

test('digest headers are read, and broken ones ignored', () => {
  const read = (headers) => digestsOf((name) => headers[name]);
  const base64 = hash('sha256', 'a', 'base64');
  const digests = [{ algorithm: 'sha256', hex: a }];
  expect(read({ 'repr-digest': `crc32c=:AAAAAA==:, sha-256=:${base64}:` })).toEqual(digests);
  expect(read({ digest: `UNIXsum=30637, SHA-256=${base64}`, 'repr-digest': '???' })).toEqual(digests);
  expect(read({ 'content-digest': `sha-256=:${base64}:` })).toEqual([]);
});

test('Link duplicates come best first', () => {
  const header =
    '<http://b.test/f>; rel=duplicate; pri=2, </f>; rel="duplicate"; pri=1, <f.meta4>; rel=describedby, <file:///f>; rel=duplicate';
  expect(duplicatesOf(header, 'https://a.test/x')).toEqual(['https://a.test/f', 'http://b.test/f']);
  expect(duplicatesOf('<broken', 'https://a.test/')).toEqual([]);
});

test('media types', () => {
  expect(mediaTypeOf('Text/HTML; Charset="EUC-KR";')).toEqual({ type: 'text/html', charset: 'euc-kr' });
  expect(mediaTypeOf('')).toBeUndefined();
});

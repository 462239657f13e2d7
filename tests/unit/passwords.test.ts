import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import type { FileRequest, Reply } from '../../src/engine/ports';
import { answerDigest, digestChallengeOf } from '../../src/net/digest';
import { redirected } from '../../src/net/redirect';
import { withPasswords } from '../../src/net/passwords';

// The example of RFC 7616, section 3.9.1.
test.each([
  ['MD5', '8ca523f5e9506fed4657c9700eebdbec'],
  ['SHA-256', '753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1'],
])('answers with %s, past challenges that it cannot answer', async (algorithm, response) => {
  const challenge = digestChallengeOf(
    `Basic realm="a, Digest b", Digest algorithm=SHA3-256, nonce="x", Digest realm="http-auth@example.org", qop="auth, auth-int", algorithm=${algorithm}, nonce="7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v", Bearer realm="c"`,
  )!;
  const url = 'http://example.org/dir/index.html';
  const cnonce = 'f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ';
  expect(await answerDigest(challenge, 'Mufasa:Circle of Life', { url }, cnonce)).toContain(
    `response="${response}"`,
  );
});

test.each([
  ['/digest/a', ['none', 'Digest', 'Digest']],
  ['/to-digest', ['none', 'none', 'none', 'none', 'none', 'none']],
  ['/basic/a', ['none', 'Basic', 'Basic']],
  ['/hides/a', ['none', 'Basic', 'Basic']],
])('two requests with a password for %s send %j', async (path, expected) => {
  const sent: string[] = [];
  const route = withPasswords(async ({ url, headers }: FileRequest) => {
    sent.push(headers?.authorization?.split(' ')[0] ?? 'none');
    const reply = (status: number, all: Record<string, string> = {}) =>
      ({ status, url, header: (name: string) => all[name] }) as Reply;
    if (url.endsWith('/to-digest')) return reply(302, { location: '/digest/a' });
    if (headers?.authorization) return reply(200);
    if (url.includes('hides')) return reply(404);
    return reply(401, { 'www-authenticate': url.includes('digest') ? 'Digest nonce="1"' : 'Basic' });
  });
  const request = {
    url: `http://h.test${path}`,
    headers: { authorization: `Basic ${btoa('a:b')}` },
    signal: new AbortController().signal,
  };
  await route(request, undefined);
  await route(request, undefined);
  expect(sent).toEqual(expected);
});

test('answers with SHA-512-256, which is not a shortened SHA-512', async () => {
  const hash = (text: string) => createHash('sha512-256').update(text).digest('hex');
  const challenge = digestChallengeOf('Digest realm="r", qop="auth", algorithm=SHA-512-256, nonce="n"')!;
  expect(await answerDigest(challenge, 'user:pass', { url: 'http://h.test/a' }, 'c')).toContain(
    `response="${hash(`${hash('user:r:pass')}:n:00000001:c:auth:${hash('GET:/a')}`)}"`,
  );
});

test.each([
  [303, 'HEAD', 'HEAD'],
  [303, 'PROPFIND', undefined],
  [302, 'POST', undefined],
  [307, 'POST', 'POST'],
])('after a %i, %s goes on as %s', (status, method, expected) => {
  const request = { url: 'http://h.test/a', method } as FileRequest;
  const reply = { status, url: request.url, header: () => '/b' } as unknown as Reply;
  expect(redirected(request, reply)).toMatchObject({ url: 'http://h.test/b', method: expected });
});

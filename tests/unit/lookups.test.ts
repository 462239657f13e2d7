import { expect, test } from 'vitest';
import type { FileRequest } from '../../src/engine/ports';
import { retryAfterOf } from '../../src/formats/http/reply-headers';
import { HttpClient } from '../../src/engine/http/client';
import { POLICIES } from '../../src/engine/http/policies';
import { clock } from '../../src/hosts/browser/clock';
import { replyOf } from '../../src/engine/reply';
import { forOtherOrigin } from '../../src/net/rule-headers';
import { gitHub } from '../../src/handlers/sites/github';
import { createHuggingFace } from '../../src/handlers/sites/hugging-face';
import { DEFAULT_SETTINGS } from '../../src/model/settings';

const withHub = (huggingFace: string) => ({
  ...DEFAULT_SETTINGS,
  endpoints: { ...DEFAULT_SETTINGS.endpoints, huggingFace },
});

test.each([
  ['https://huggingface.co/gpt2', true],
  ['https://hf.co/acme/tiny.v1/tree/main', true],
  ['https://huggingface.co/robots.txt', false],
  ['https://huggingface.co/api/models', false],
  ['https://huggingface.co.example/acme/tiny', false],
  ['https://mirror.example/repository/hf/acme/tiny', true],
  ['https://mirror.example/files/a.zip', false],
])('%s is a Hugging Face link: %s', (link, expected) => {
  expect(createHuggingFace().matches!(new URL(link), withHub('https://mirror.example/repository/hf'))).toBe(
    expected,
  );
});

test('direct links to the files of one Hugging Face folder share two look-ups', async () => {
  const names = Array.from({ length: 20 }, (_, index) => `part-${index}`);
  const tree = names.map((path) => ({ type: 'file', path, size: 1, lfs: { oid: 'a'.repeat(64) } }));
  const asked: string[] = [];
  const send = async ({ url }: FileRequest) => (
    asked.push(url),
    replyOf(Response.json(url.includes('/tree/') ? tree : { sha: 'abc' }), url)
  );
  const handler = createHuggingFace();
  for (const name of names) {
    const url = `https://huggingface.co/acme/tiny/resolve/main/${name}`;
    const listing = await handler.expand!(new URL(url), { send, clock, settings: DEFAULT_SETTINGS });
    expect(listing).toMatchObject({ file: { url, checksum: { algorithm: 'sha256' } } });
  }
  expect(asked).toHaveLength(2);
});

test('look-ups keep a rule’s delay, and sit out a brief refusal but not a long one', async () => {
  const refusals = ['0', undefined, '3600'];
  const times: number[] = [];
  const answer = async ({ url }) => {
    const after = refusals[times.push(Date.now()) - 1];
    return replyOf(new Response(null, after ? { status: 429, headers: { 'retry-after': after } } : {}), url);
  };
  const client = new HttpClient(clock, { request: answer, admit() {} }, () => ({
    ...DEFAULT_SETTINGS,
    hostRules: [{ host: 'a.test', delayMs: 100 }],
  }));
  const send = async (request) => {
    const reply = await client.send(request, POLICIES.lookUp);
    await reply.read();
    return reply;
  };
  const request = { url: 'https://a.test/', signal: new AbortController().signal };
  const start = Date.now();
  expect([(await send(request)).status, (await send(request)).status]).toEqual([200, 429]);
  expect(times[2]! - start).toBeGreaterThan(190);
});

test('only headers without secrets follow a redirect to another origin', () => {
  const headers = {
    'user-agent': 'Mine/1',
    referer: 'https://a.test/page?key=1',
    cookie: 'a=1',
    'x-key': '1',
  };
  expect(forOtherOrigin(headers)).toEqual({ 'user-agent': 'Mine/1', referer: 'https://a.test/' });
});

const answering = (answer: (url: string) => Response) => ({
  send: async ({ url }: FileRequest) => replyOf(answer(url), url),
  clock,
  settings: withHub('https://mirror.example'),
});
const refusing = (status: number, headers = {}) => answering(() => new Response(null, { status, headers }));
const DIRECT = new URL('https://huggingface.co/acme/tiny/resolve/main/a.bin');

test.each([
  [403, { 'x-error-code': 'GatedRepo' }, 'gated'],
  [401, {}, 'unseen-repository'],
  [429, {}, 'rate-limited'],
  [500, {}, 'server-error'],
])('a look-up that gets %i does not cost a Hugging Face file its checksum', async (status, headers, kind) => {
  await expect(createHuggingFace().expand!(DIRECT, refusing(status, headers))).rejects.toMatchObject({
    problem: { kind },
  });
});

test('an endpoint that has no lists still serves a direct Hugging Face link', async () => {
  expect(await createHuggingFace().expand!(DIRECT, refusing(404))).toEqual({
    file: { url: 'https://mirror.example/acme/tiny/resolve/main/a.bin' },
  });
});

test('a GitHub project with only pre-releases gives the newest, and one with none says so', async () => {
  const link = new URL('https://github.com/acme/tool/releases');
  const release = { tag_name: 'v1-rc', html_url: link.href, assets: [] };
  const listing = (releases: unknown[]) =>
    answering((url) =>
      url.endsWith('/latest') ? new Response(null, { status: 404 }) : Response.json(releases),
    );
  expect(await gitHub.expand!(link, listing([release]))).toMatchObject({
    name: 'acme/tool v1-rc',
  });
  await expect(gitHub.expand!(link, listing([]))).rejects.toMatchObject({ problem: { kind: 'no-release' } });
});

test.each([
  [{ 'retry-after': '7', ratelimit: '"api";r=0;t=55' }, '7'],
  [{ ratelimit: '"api";r=0;t=55' }, '55'],
  [{ ratelimit: '"api";r=12;t=55' }, undefined],
  [{ ratelimit: 'limit=10, remaining=0' }, undefined],
  [{ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '60' }, 'Thu, 01 Jan 1970 00:01:00 GMT'],
  [{ 'x-ratelimit-remaining': '3', 'x-ratelimit-reset': '60' }, undefined],
])('%j asks for a wait of %s', (headers, wait) => {
  expect(retryAfterOf((name) => headers[name])).toBe(wait);
});

// S3 is tested on a real server. The other services are scripted after their docs and clients.
import { createHash } from 'node:crypto';
import { hashesOf, startHub } from '../servers/hugging-face';
import { S3_KEYS, startS3 } from '../servers/s3';
import { redirect, sendBytes, sendJson, startScripted } from '../servers/scripted';
import { expect, KiB, MiB, seededBytes, sha256 } from './support';
import { test } from './support/shared-browser';
import { addRule, picker, RELAY_TO_LOOPBACK, setEndpoints, submit } from './support/hosts';

test.use({ keepbytes: RELAY_TO_LOOPBACK });

const BYTES = seededBytes(300 * KiB);
const digest = (algorithm: string, bytes: Buffer | string) =>
  createHash(algorithm).update(bytes).digest('hex');

const MODEL = {
  '.gitattributes': '',
  'README.md': '# Tiny',
  'config.json': '{}',
  'model.safetensors': seededBytes(8 * MiB),
  'onnx/model #1.onnx': BYTES,
  'onnx/deep/extra.safetensors': seededBytes(20_000),
};

test('Hugging Face: a model is paged, pinned to one commit, and verified', async ({ app, own }) => {
  const hub = await own(startHub(MODEL));
  await setEndpoints(app, { 'Hugging Face': `${hub.origin}/` });
  await app.add('https://huggingface.co/acme/tiny');
  await expect(picker(app).dialog).toContainText('6 of 6 files');
  hub.commit({ ...MODEL, 'README.md': '# Changed' });
  expect(await picker(app).toFolder('tiny')).toEqual(hashesOf(MODEL));
  expect(await app.row('tiny').proof()).toBe('verified');
  // No signed link was used for a second range.
  const reused = hub.cdn.requests.filter(
    ({ path, headers }) => new URLSearchParams(path).get('range') !== (headers.range ?? ''),
  );
  expect(reused).toEqual([]);
});

test('Hugging Face: folder pages, file pages and hf:// links', async ({ app, own }) => {
  const hub = await own(startHub(MODEL));
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  for (const link of [
    'huggingface.co/datasets/acme/words/tree/main/onnx',
    'hf://acme/tiny@refs/pr/1/onnx',
    'hf download acme/words onnx/ --repo-type dataset',
    `${hub.origin}/acme/tiny/tree/refs%2Fpr%2F1/onnx/`,
  ]) {
    await app.add(link);
    await expect(picker(app).dialog).toContainText('2 of 2 files');
    await app.button('Cancel').click();
  }
  await app.add([
    'https://huggingface.co/acme/tiny/blob/main/onnx/model%20%231.onnx',
    'hf://datasets/acme/words/config.json',
    `${hub.origin}/acme/tiny/resolve/main/model.safetensors?download=true`,
    'hf://acme/tiny/no-such-file',
  ]);
  for (const name of ['onnx/model #1.onnx', 'config.json', 'model.safetensors'] as const) {
    expect(await app.row({ name }).save()).toBe(sha256(MODEL[name]));
    expect(await app.row({ name }).proof()).toBe('verified');
  }
  await expect(app.links).toHaveValue('hf://acme/tiny/no-such-file');
  await expect(app.page.getByRole('alert')).toContainText('not found');
});

test('Hugging Face: a gated repository asks for a token, which its CDN never sees', async ({ app, own }) => {
  const hub = await own(startHub(MODEL, { token: 'hf_secret' }));
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  await app.add(`${hub.origin}/acme/tiny/resolve/main/model.safetensors`);
  await expect(app.page.getByRole('alert')).toContainText('gated');
  await submit(app.page.getByRole('alert'), { Token: 'hf_secret' }, 'Sign in');
  await expect(app.row('model').item).toHaveAttribute('data-proof', 'verified');
  await app.row('model').save();
  await app.add('hf://acme/tiny');
  expect(await picker(app).toFolder('tiny')).toEqual(hashesOf(MODEL));
  expect(JSON.stringify(hub.cdn.requests)).not.toContain('hf_secret');
});

test('GitHub: a release’s assets come through the relay, and through the API with a token', async ({
  app,
  own,
}) => {
  const assets = await own(
    startScripted((request, response) => sendBytes(request, response, BYTES), { host: '127.0.0.2' }),
  );
  const site = await own(startScripted((_, response) => redirect(response, `${assets.origin}/blob?jwt=1`)));
  const api = await own(
    startScripted(
      ({ headers }, response, { pathname, origin }) => {
        const signedIn = headers.authorization === 'Bearer ghp_secret';
        if (pathname.includes('/assets/') && signedIn && headers.accept === 'application/octet-stream')
          return redirect(response, `${assets.origin}/blob?jwt=2`);
        const tag = {
          '/repos/acme/tool/releases/tags/cli%2Fv1': 'v1',
          '/repos/acme/inner/releases/latest': signedIn && 'v2',
        }[pathname];
        if (!tag) return sendJson(response, { message: 'Not Found' }, 404);
        const asset = (name: string, digest: string | null) => ({
          name,
          digest,
          size: BYTES.length,
          url: `${origin}/repos/acme/assets/${name}`,
          browser_download_url: tag === 'v1' ? `${site.origin}/${name}` : `${origin}/missing`,
        });
        const listed = [
          asset(`${tag}.bin`, `sha256:${sha256(BYTES)}`),
          ...(tag === 'v1' ? [asset('old.bin', null)] : []),
        ];
        sendJson(response, {
          tag_name: tag,
          html_url: `https://github.com/acme/releases/tag/${tag}`,
          assets: listed,
        });
      },
      { cors: true },
    ),
  );
  await setEndpoints(app, { 'GitHub API': api.origin });
  await app.add('https://github.com/acme/tool/releases/tag/cli/v1');
  expect(await picker(app).toFolder('tool v1')).toEqual(hashesOf({ 'v1.bin': BYTES, 'old.bin': BYTES }));

  await addRule(app, { Host: api.host, Login: 'Bearer token', Token: 'ghp_secret' });
  await app.add('https://github.com/acme/inner/releases');
  expect(await picker(app).toFolder('inner v2')).toMatchObject(hashesOf({ 'acme_inner v2/v2.bin': BYTES }));
  expect(await app.row('inner v2').proof()).toBe('verified');
  expect(JSON.stringify(assets.requests)).not.toContain('ghp_secret');
});

test('Zenodo: a DOI leads to the latest version’s files; a malformed answer fails by name', async ({
  app,
  own,
}) => {
  const key = 'table (1) 100%.csv';
  const zenodo = await own(
    startScripted(
      (request, response, { pathname }) => {
        if (pathname === '/api/records/10') return redirect(response, '/api/records/12');
        if (decodeURIComponent(pathname) === `/api/records/12/files/${key}/content`)
          return sendBytes(request, response, BYTES);
        const files = {
          '/api/records/12': [{ key, size: BYTES.length, checksum: `md5:${digest('md5', BYTES)}` }],
          '/api/records/13': [],
        }[pathname];
        sendJson(response, { id: 12, metadata: { title: '<b>Survey</b>' }, files: files ?? 'none' });
      },
      { cors: true },
    ),
  );
  await setEndpoints(app, { Zenodo: zenodo.origin });
  await app.add([
    'https://doi.org/10.5281/zenodo.10',
    'https://zenodo.org/records/13',
    'https://zenodo.org/record/14',
  ]);
  expect(await picker(app).toFolder('<b>Survey</b>')).toEqual(hashesOf({ [key]: BYTES }));
  expect(await app.row('Survey').proof()).toBe('verified');
  await expect(app.page.getByRole('alert')).toContainText(/has no files.*The Zenodo handler could not read/s);
  await app.button('Open settings').click();
  await expect(app.page.getByRole('dialog', { name: 'Settings' })).toBeVisible();
});

test('archive.org: an item’s files come from its mirrors when the front door fails', async ({
  app,
  own,
  files,
  nginx,
}) => {
  const item = { 'disc 1/track.flac': BYTES, 'tape_files.xml': '<files/>' };
  for (const [name, content] of Object.entries(item)) await files.write(`7/items/tape/${name}`, content);
  const [d1, d2] = [await nginx({ cors: 'none' }), await nginx({ cors: 'none' })].map(
    ({ origin }) => new URL(origin).host,
  );
  const listed = [
    {
      name: 'disc 1/track.flac',
      size: `${BYTES.length}`,
      md5: digest('md5', BYTES),
      sha1: digest('sha1', BYTES),
    },
    { name: 'tape_files.xml', md5: digest('md5', 'a sum of sums'), summation: 'md5' },
    { name: 'master.wav', size: '9', private: 'true' },
  ];
  const archive = await own(
    startScripted(
      (_, response, { pathname }) => {
        if (!pathname.startsWith('/metadata/')) return response.writeHead(503).end();
        sendJson(response, pathname.endsWith('/tape') ? { d1, d2, dir: '/7/items/tape', files: listed } : {});
      },
      { cors: true },
    ),
  );
  await setEndpoints(app, { 'Internet Archive': archive.origin });
  await app.add(['https://archive.org/details/tape/page/n3', 'https://archive.org/details/nothing']);
  await expect(picker(app).dialog).toContainText('master.wav (the Archive restricts it)');
  expect(await picker(app).toFolder('tape')).toEqual(hashesOf(item));
  await expect(app.page.getByRole('alert')).toContainText('not found');
});

test('a linked Metalink and a data: link each give their file', async ({ app, files, nginx }) => {
  const server = await nginx({ cors: 'none' });
  const file = await files.write('disk.iso', BYTES);
  const metalink = `<metalink xmlns="urn:ietf:params:xml:ns:metalink"><file name="disk.iso">
    <hash type="sha-256">${file.sha256}</hash><url>${server.url('gone.iso')}</url><url>${server.url(file)}</url>
    </file></metalink>`;
  await app.add(`data:application/octet-stream;base64,${btoa('inline bytes')}`);
  expect(await app.row().save()).toBe(sha256('inline bytes'));
  await app.add(server.url(await files.write('disk.iso.meta4', metalink)));
  expect(await app.row(file).save()).toBe(file.sha256);
  expect(await app.row(file).proof()).toBe('verified');
});

test('S3: public and signed keys and prefixes, on SeaweedFS @long', async ({ app, own }) => {
  const s3 = await own(startS3());
  const data = { 'a b+c.bin': seededBytes(6 * MiB), 'deep/ü?#&=100%25.txt': 'odd', empty: '' };
  const saved = Object.fromEntries(
    Object.entries(data).map(([key, content]) => [key.replace('?', '_'), content]),
  );
  for (const [key, content] of Object.entries(data)) await s3.put(`closed/my data/${key}`, content);
  await s3.put('closed/my data.old', 'not in that folder');
  await s3.put('unlisted/one.bin', BYTES);
  for (const key of ['log-1', 'log-2', 'other']) await s3.put(`open/${key}`, '');
  await setEndpoints(app, { 'S3 endpoint': s3.endpoint });

  await app.add(['s3://unlisted/one.bin', 's3://open/log-']);
  await expect(picker(app).dialog).toContainText('2 of 2 files');
  await app.button('Cancel').click();
  expect(await app.row('one.bin').save()).toBe(sha256(BYTES));

  const alert = app.page.getByRole('alert');
  await app.add('s3://closed/my data/');
  await submit(
    alert,
    { 'Access key ID': S3_KEYS.accessKeyId, 'Secret access key': S3_KEYS.secretAccessKey },
    'Save S3 settings',
  );
  expect(await picker(app).toFolder('my data')).toEqual(hashesOf(saved));
  await app.add('s3://closed/my data');
  await expect(picker(app).dialog).toContainText('3 of 3 files');
  await app.button('Cancel').click();

  await setEndpoints(app, { 'S3 endpoint': s3.endpoint, 'Secret access key': 'wrong' });
  await app.add('s3://closed/my data.old');
  await submit(
    app.row('my data.old').item,
    { 'Secret access key': S3_KEYS.secretAccessKey },
    'Save S3 settings',
  );
  expect(await app.row('my data.old').save()).toBe(sha256('not in that folder'));
});

test('S3: a listing of more than one page, on SeaweedFS', { tag: '@long' }, async ({ app, own }) => {
  const s3 = await own(startS3());
  for (let hundred = 0; hundred < 11; hundred++)
    await Promise.all(Array.from({ length: 100 }, (_, index) => s3.put(`open/log-${hundred}-${index}`, '')));
  await setEndpoints(app, { 'S3 endpoint': s3.endpoint });
  await app.add('s3://open/log-');
  await expect(picker(app).dialog).toContainText('1,100 of 1,100 files');
});

test('S3: a listing goes on from each page’s token', async ({ app, own }) => {
  const endpoint = await own(
    startScripted((_request, response, { searchParams }) => {
      const page = Number(searchParams.get('continuation-token') ?? 1);
      const next = page < 3 ? `<NextContinuationToken>${page + 1}</NextContinuationToken>` : '';
      const object = `<Contents><Key>logs/${page}</Key><Size>1</Size></Contents>`;
      return response.end(`<ListBucketResult>${object}${next}</ListBucketResult>`);
    }),
  );
  await setEndpoints(app, { 'S3 endpoint': endpoint.origin });
  await app.add('s3://paged/logs/');
  await expect(picker(app).dialog).toContainText('3 of 3 files');
});

test('S3: a bucket’s region is found from the refusal', async ({ app, own }) => {
  const endpoint = await own(
    startScripted((request, response, { search }) => {
      if (!request.headers.authorization?.includes('/eu-west-1/s3/'))
        return response
          .writeHead(400)
          .end('<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-west-1</Region></Error>');
      return search ? response.writeHead(403).end() : sendBytes(request, response, BYTES);
    }),
  );
  await setEndpoints(app, {
    'S3 endpoint': endpoint.origin,
    'Access key ID': 'id',
    'Secret access key': 'key',
  });
  await app.add('s3://far/a.bin');
  expect(await app.row().save()).toBe(sha256(BYTES));
});

import { cpSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { builtApp } from '../servers/app';
import { describeFile } from '../servers/files';
import { program } from '../servers/programs';
import { bytesSent, expect, KiB, MiB, mostAtOnce } from './support';
import { test } from './support/shared-browser';
import { chunkBytes } from './support/stored';

for (const [size, tag] of [
  [64, []],
  [1024, ['@long']],
] as [number, string[]][])
  test(
    `${size} MiB of random bytes is downloaded, saved and freed`,
    { tag },
    async ({ app, files, nginx }) => {
      test.slow();
      const file = await files.random('random.bin', size * MiB);
      const server = await nginx();
      await app.add(server.url(file));
      const row = app.row(file);
      await row.until('complete', 180_000);
      expect(await row.proof()).toBe('consistent');
      expect(await row.stored()).toBe(file.size);
      expect(await row.save(120_000)).toBe(file.sha256);
      expect(await chunkBytes(app.page)).toBe(0);
    },
  );

test('a real program, with its runs of zeros, arrives intact', async ({ app, nginx }) => {
  const file = await describeFile(realpathSync(program('caddy')));
  const server = await nginx({ root: path.dirname(file.path) });
  await app.add(server.url(file));
  expect(await app.row(file).save()).toBe(file.sha256);
});

for (const cors of ['exposed', 'hidden'] as const) {
  test(`six connections share one file, with headers ${cors}`, async ({ app, files, nginx, link }) => {
    const file = await files.random('parallel.bin', 32 * MiB);
    const server = await nginx({ cors });
    const slow = await link(server, { totalRate: MiB });
    await app.add(slow.url(file));
    await expect.poll(() => slow.connections).toBe(6);
    slow.reshape({});
    expect(await app.row(file).save()).toBe(file.sha256);
    expect(await app.row(file).proof()).toBe('consistent');
    expect(mostAtOnce(server.requests(file))).toBeGreaterThan(1);
  });

  test(`a file cut after 1,024 bytes asks only for the rest, with headers ${cors}`, async ({
    app,
    files,
    nginx,
    link,
  }) => {
    const file = await files.random('small.bin', 66_825);
    const server = await nginx({ cors });
    const cutting = await link(server, { line: (index) => (index ? {} : { cutAfterBodyBytes: 1024 }) });
    await app.add(cutting.url(file));
    expect(await app.row(file).save()).toBe(file.sha256);
    const resumed = server.requests(file).slice(1);
    const from = Math.min(
      ...resumed.map(({ method, range }) => (method === 'GET' ? (range?.start ?? 0) : Infinity)),
    );
    expect(from).toBeGreaterThanOrEqual(1024 - 256);
    expect(from).toBeLessThanOrEqual(1024);
    // Where the length is hidden, one more short request checks that the file ends there.
    expect(bytesSent(resumed)).toBeLessThanOrEqual(file.size - 1024 + (cors === 'hidden' ? 512 : 256));
  });
}

test('a server without ranges gives the file in one reply', async ({ app, files, nginx }) => {
  const file = await files.random('whole.bin', 20 * MiB);
  const server = await nginx({ server: 'max_ranges 0;' });
  await app.add(server.url(file));
  expect(await app.row(file).save()).toBe(file.sha256);
  expect(server.requests(file).map(({ status }) => status)).not.toContain(206);
});

test('a server that gives no length shows bytes without a percentage', async ({
  app,
  files,
  nginx,
  link,
}) => {
  const file = await files.random('stream.bin', 20 * MiB);
  // A filter that might change the body makes nginx drop Content-Length and ranges.
  const server = await nginx({ server: 'sub_filter_types *; sub_filter "not in the file" "";' });
  const slow = await link(server, { totalRate: MiB });
  await app.add(slow.url(file));
  await app.row(file).untilStored(1);
  await expect(app.row(file).item).toContainText(/\d\s[kKM]i?B/);
  await expect(app.row(file).item).not.toContainText('%');
  slow.reshape({});
  expect(await app.row(file).save()).toBe(file.sha256);
});

test('many links at once, an empty file among them', async ({ app, files, nginx }) => {
  const sizes = [0, 1, 4 * KiB, 3 * MiB + 1];
  const all = await Promise.all(sizes.map((size) => files.random(`size-${size}.bin`, size)));
  const server = await nginx();
  await app.add(all.map((file) => server.url(file)));
  for (const file of all) expect(await app.row(file).save()).toBe(file.sha256);
  await expect(app.links).toHaveValue('');
});

test('the app does the main job under a sub-path', async ({ files, nginx, openApp }) => {
  cpSync(builtApp(), path.join(files.root, 'site/tools/keepbytes'), { recursive: true });
  const host = await nginx({ root: path.join(files.root, 'site'), cors: 'none' });
  const file = await files.random('nested.bin', 9 * MiB);
  const server = await nginx();
  const app = await openApp(host.url('tools/keepbytes/'));
  await app.add(server.url(file));
  expect(await app.row(file).save()).toBe(file.sha256);
  expect(host.requests().filter(({ path }) => !path.startsWith('/tools/keepbytes/'))).toEqual([]);
});

test('HTTP/2 carries parallel ranges over one connection', async ({ app, files, nginx }) => {
  const file = await files.random('h2.bin', 24 * MiB);
  const server = await nginx({ http2: true, rate: 4 * MiB });
  await app.add(server.url(file));
  expect(await app.row(file).save()).toBe(file.sha256);
  const requests = server.requests(file);
  expect(new Set(requests.map(({ protocol }) => protocol))).toEqual(new Set(['HTTP/2.0']));
  expect(new Set(requests.map(({ connection }) => connection)).size).toBe(1);
  expect(mostAtOnce(requests)).toBeGreaterThan(1);
});

test('a link added again fetches nothing twice', async ({ app, files, nginx }) => {
  const file = await files.random('once.bin', 5 * MiB);
  const server = await nginx();
  await app.add([server.url(file), `${server.url(file)}#again`]);
  await app.row(file).until('complete');
  server.clearLog();
  await app.add(server.url(file));
  await expect.poll(() => server.requests(file)).not.toEqual([]);
  await expect(app.rows).toHaveCount(1);
  expect(await app.row(file).save()).toBe(file.sha256);
  expect(bytesSent(server.requests(file))).toBeLessThan(file.size / 100);
});

test('a finished link added again finds a newer version', async ({ app, files, nginx }) => {
  const old = await files.random('latest.bin', 2 * MiB, 'old');
  const server = await nginx();
  const row = app.row(old);
  await app.add(server.url(old));
  await row.until('complete');
  const newer = await files.random('latest.bin', 2 * MiB, 'new');
  await app.add(server.url(newer));
  await expect(row.item).toContainText('newer version');
  expect(await chunkBytes(app.page)).toBe(old.size);
  await row.startOver();
  expect(await row.save()).toBe(newer.sha256);
});

// What a link gives is not what its name promises, or comes encoded.
import { brotliCompressSync, deflateRawSync, deflateSync } from 'node:zlib';
import { honest, page, withoutRanges } from '../servers/faults-behaviour';
import { text, zipOf } from '../servers/faults-content';
import { startFaultServer } from '../servers/faults-server';
import { sendBytes, startScripted } from '../servers/scripted';
import { sendPage } from '../servers/shares';
import { expect, sha256 } from './support';
import { RELAY_TO_LOOPBACK } from './support/hosts';
import { test } from './support/shared-browser';

test.use({ keepbytes: RELAY_TO_LOOPBACK });

const ZIP = zipOf(50_000);

/** One frame of one raw block. Node 20 has no encoder. */
function zstdOf(bytes: Buffer): Buffer {
  const head = Buffer.from('28b52ffd0058000000', 'hex');
  head.writeUIntLE((bytes.length << 3) | 1, 6, 3);
  return Buffer.concat([head, bytes]);
}

test('a file stored with a content encoding comes through the relay', async ({ app, own }) => {
  const file = text(100_000);
  const stored: Record<string, [string, Buffer]> = {
    'br.csv': ['br', brotliCompressSync(file)],
    'zstd.csv': ['zstd', zstdOf(file)],
    'zlib.csv': ['deflate', deflateSync(file)],
    'raw.csv': ['deflate', deflateRawSync(file)],
  };
  const { origin } = await own(
    startFaultServer(
      (asked) => {
        const [encoding, body] = stored[asked.path.slice(1)] ?? [];
        return body ? honest(body, { 'content-encoding': encoding })(asked) : page(404);
      },
      { cors: 'none' },
    ),
  );
  await app.add(Object.keys(stored).map((name) => `${origin}/${name}`));
  for (const name of Object.keys(stored)) expect(await app.row(name).save()).toBe(sha256(file));
});

test('a finished page offers its files, under the names that it gives them', async ({ app, own }) => {
  const { origin } = await own(
    startScripted((request, response, { pathname }) =>
      pathname === '/get'
        ? sendBytes(request, response, ZIP)
        : sendPage(response, '<a href="get?id=7" download="tool.zip">Latest</a>'),
    ),
  );
  await app.add(`${origin}/download.html`);
  await app.row('download.html').until('complete');
  await app.row('download.html').press('Pick files');
  await app.page.getByRole('checkbox', { name: 'tool.zip' }).check();
  await app.page.getByRole('button', { name: /^Download 1 file/ }).click();
  expect(await app.row('tool.zip').save()).toBe(sha256(ZIP));

  await app.add(`${origin}/release.html#sha256=${sha256(ZIP)}`);
  const { item } = app.row('release.html');
  await expect(item).toContainText('a web page in place of the file');
  await expect(item.getByRole('button', { name: 'Pick files' })).toBeVisible();
  await expect(item).not.toContainText('Repair');
});

test('an empty image and a ZIP with no end can be taken, and a 401 offers a new link', async ({
  app,
  own,
}) => {
  const half = ZIP.subarray(0, 25_000);
  const { origin } = await own(
    startFaultServer((asked) =>
      asked.path === '/expired.bin'
        ? page(401)
        : withoutRanges(asked.path === '/half.zip' ? half : Buffer.alloc(0))(asked),
    ),
  );
  await app.add(['half.zip', 'empty.iso', 'expired.bin'].map((name) => `${origin}/${name}`));
  await expect(app.row('expired.bin').item.getByRole('button', { name: 'Replace link' })).toBeVisible();
  await app.row('half.zip').until('blocked');
  await app.row('half.zip').press('Take it as it is');
  await expect(app.row('half.zip').item).toHaveAttribute('data-proof', 'unproven');
  expect(await app.row('half.zip').save()).toBe(sha256(half));
  await app.row('empty.iso').press('Take it as it is');
  expect(await app.row('empty.iso').save()).toBe(sha256(''));
});

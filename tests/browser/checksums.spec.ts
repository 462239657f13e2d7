import { createHash } from 'node:crypto';
import { honest } from '../servers/faults-behaviour';
import { altered, noise } from '../servers/faults-content';
import { metalink } from '../servers/faults-metalink';
import { sentWithin, startFaultServer } from '../servers/faults-server';
import type { Files } from '../servers/files';
import { expect, KiB, MiB, sha256 } from './support';
import { test } from './support/shared-browser';
import { alterChunk, command, storedDownloads } from './support/inspect';

const small = noise(300 * KiB);
const large = noise(16 * MiB);
const FAST = { bytesPerSecond: 64 * MiB };
const digest = (algorithm: string, encoding: 'hex' | 'base64', bytes = small) =>
  createHash(algorithm).update(bytes).digest(encoding);

test('the Checksum box takes each algorithm and spelling', async ({ app, own }) => {
  const server = await own(startFaultServer(honest(small), FAST));
  const spellings = {
    'upper-hex': digest('sha256', 'hex').toUpperCase(),
    'long-hex': ` ${digest('sha512', 'hex')}\n`,
    'sha1-hex': digest('sha1', 'hex'),
    'md5-base64': digest('md5', 'base64'),
    prefixed: `sha256:${digest('sha256', 'hex')}`,
    integrity: `sha512-${digest('sha512', 'base64')}`,
  };
  for (const [name, checksum] of Object.entries(spellings)) {
    await app.add(`${server.origin}/${name}.bin`, { checksum });
    await expect(app.row(`${name}.bin`).item).toHaveAttribute('data-proof', 'verified');
  }
  await app.row('md5-base64.bin').press('Details');
  await expect(app.row('md5-base64.bin').item).toContainText(sha256(small));
});

test('a digest header verifies a file, or blocks it', async ({ app, own }) => {
  const headers = {
    repr: { 'repr-digest': `sha-256=:${digest('sha256', 'base64')}:` },
    older: { digest: `SHA-256=${digest('sha256', 'base64')}` },
    wrong: { 'repr-digest': `sha-256=:${digest('sha256', 'base64', large)}:` },
  };
  for (const [name, extra] of Object.entries(headers)) {
    const server = await own(startFaultServer(honest(small, extra), FAST));
    await app.add(`${server.origin}/${name}.bin`);
    const row = app.row(`${name}.bin`);
    await row.until(name === 'wrong' ? 'blocked' : 'complete');
    expect(await row.proof()).toBe(name === 'wrong' ? null : 'verified');
  }
});

/** Writes a file that is large enough for the app to look beside it, with a checksum file of this name and text. */
async function largeImage(files: Files, name: string, text: (sha256: string) => string) {
  const image = await files.random('image.iso', 101 * MiB);
  await files.write(name, text(image.sha256));
  return image;
}

const clearsigned = (
  hash: string,
) => `-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nSHA256 (image.iso) = ${hash}
-----BEGIN PGP SIGNATURE-----\n\nAAAA\n-----END PGP SIGNATURE-----\n`;
const gnuList = (hash: string) => `${sha256('x')}  other.iso\n${hash} *image.iso\n`;

for (const [name, text] of [
  ['CHECKSUM', clearsigned],
  ['SHA256SUMS', gnuList],
  ['image.iso.sha256', (hash: string) => `${hash}\n`],
] as const) {
  const signed = text === clearsigned;
  test(
    `a large file is verified by the ${name} beside it`,
    { tag: signed ? [] : '@long' },
    async ({ app, files, nginx }) => {
      const image = await largeImage(files, name, text);
      await app.add((await nginx({ cors: 'hidden' })).url(image));
      await app.row().until('complete');
      expect(await app.row().proof()).toBe('verified');
      if (!signed) return;
      await app.row().press('Details');
      await expect(app.row().item).toContainText(/signature.* not checked/i);
    },
  );
}

test('looking for a checksum file can be turned off', async ({ app, files, nginx }) => {
  const image = await largeImage(files, 'SHA256SUMS', gnuList);
  const server = await nginx({ cors: 'hidden' });
  await command(app.page, 'changeSettings', { changes: { findChecksums: false } });
  await app.add(server.url(image));
  await app.row().until('complete');
  expect(await app.row().proof()).toBe('consistent');
  expect(server.requests().filter(({ path }) => !path.endsWith(image.name))).toEqual([]);
});

test('hashing goes on after a kill from where it was', async ({ app, chromium, openApp, own }) => {
  const file = noise(64 * MiB);
  const server = await own(startFaultServer(honest(file)));
  const url = `${server.origin}/big.bin`;
  await app.add(url, { checksum: sha256(file) });
  const hashed = async () => (await storedDownloads(app.page))[0]?.hashing?.offset ?? 0;
  await expect.poll(hashed, { intervals: [100] }).toBeGreaterThan(4 * MiB);
  await app.row().press('Pause');
  await app.row().until('paused');
  // A hash that began again would stumble over this chunk, and have it fetched once more.
  await alterChunk(app.page, url, 0);
  await chromium.kill();
  await chromium.relaunch();
  Object.assign(server, FAST).log.length = 0;

  const row = (await openApp()).row();
  await row.press('Resume');
  await expect(row.item).toHaveAttribute('data-proof', 'verified');
  expect(sentWithin(server.log, 0, 64 * KiB)).toBeLessThan(32 * KiB);
});

test('a mismatch blocks, shows both values, and can be saved anyway', async ({ app, own }) => {
  const served = altered(small, [0.5]);
  const server = await own(startFaultServer(honest(served), FAST));
  await app.add(`${server.origin}/small.bin`, { checksum: sha256(small) });
  const row = app.row();
  await row.until('blocked');
  await expect(row.item).toContainText(sha256(small));
  await expect(row.item).toContainText(sha256(served));
  expect(await row.stored()).toBe(small.length);

  await row.press('Repair');
  await expect.poll(() => server.sent()).toBeGreaterThanOrEqual(2 * small.length);
  await row.until('blocked');
  await expect(row.item).toContainText('Repair did not help');
  await row.press('Save anyway');
  const notice = app.page.getByText('small.bin was saved as it is');
  await expect(notice).toBeVisible();
  await expect.poll(() => app.savedHashes().catch(() => ({}))).toEqual({ 'small.bin': sha256(served) });
  await expect(row.item).not.toHaveAttribute('data-proof', 'verified');
  await row.remove();
  await expect(notice).toBeHidden();
});

test('Repair without piece hashes stops as soon as the checksum matches', async ({ app, own }) => {
  const file = noise(64 * MiB);
  const server = await own(startFaultServer(honest(altered(file, [0.01], 512)), FAST));
  await app.add(`${server.origin}/big.bin`, { checksum: sha256(file) });
  await app.row().until('blocked');
  Object.assign(server, { behaviour: honest(file), bytesPerSecond: MiB / 4 }).log.length = 0;
  await app.row().press('Repair');
  await expect(app.row().item).toHaveAttribute('data-proof', 'verified');
  expect(server.sent()).toBeLessThan(file.length * 0.75);
  expect(await app.row().save()).toBe(sha256(file));
});

test('Repair with piece hashes fetches only the bad pieces', async ({ app, own }) => {
  const server = await own(startFaultServer(honest(altered(large, [0.3, 0.8], 512)), FAST));
  const piece = 256 * KiB;
  await app.page
    .getByLabel('Import')
    .setInputFiles(metalink('big.bin', large, [`${server.origin}/big.bin`], piece));
  await app.row().until('blocked');
  Object.assign(server, { behaviour: honest(large) }).log.length = 0;
  await app.row().press('Repair');
  await expect(app.row().item).toHaveAttribute('data-proof', 'verified');
  expect(server.sent()).toBeLessThan(2 * piece + 64 * KiB);
  expect(await app.row().save()).toBe(sha256(large));
});

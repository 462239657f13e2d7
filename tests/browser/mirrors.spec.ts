import { dropped, honest, midway, misplacing, NEW_VERSION, page } from '../servers/faults-behaviour';
import { altered, noise } from '../servers/faults-content';
import { metalink } from '../servers/faults-metalink';
import { startFaultServer, type FaultServer } from '../servers/faults-server';
import { expect, KiB, MiB, sha256 } from './support';
import { test } from './support/shared-browser';

const file = noise(6 * MiB);
const PACE = { bytesPerSecond: MiB };
const linkTo = ({ origin }: FaultServer) => `${origin}/big.bin`;
/** Wrong in every 64 KiB, and so wherever it is asked, but seldom within an overlap. */
const subtlyWrong = altered(
  file,
  Array.from({ length: 96 }, (_, index) => (index + 0.37) / 96),
);

test('mirrors share the work, and the faster does more', async ({ app, own }) => {
  const [slow, fast] = await Promise.all([
    own(startFaultServer(honest(file), { bytesPerSecond: MiB / 16 })),
    own(startFaultServer(honest(file, NEW_VERSION), PACE)),
  ]);
  await app.add(linkTo(slow), { mirrors: [linkTo(fast)], checksum: sha256(file) });
  await expect(app.row().item).toHaveAttribute('data-proof', 'verified');
  expect(await app.row().save()).toBe(sha256(file));
  expect(slow.sent()).toBeGreaterThan(0);
  expect(fast.sent()).toBeGreaterThan(slow.sent());
});

test('without a checksum, only mirrors whose validators agree are mixed', async ({ app, own }) => {
  const [first, twin, stale] = await Promise.all([
    own(startFaultServer(honest(file), { bytesPerSecond: MiB / 4 })),
    own(startFaultServer(honest(file), { bytesPerSecond: MiB / 4 })),
    own(startFaultServer(honest(subtlyWrong, NEW_VERSION), PACE)),
  ]);
  await app.add(linkTo(first), { mirrors: [linkTo(stale), linkTo(twin)] });
  await expect(app.row().item).toHaveAttribute('data-proof', 'consistent');
  expect(await app.row().save()).toBe(sha256(file));
  expect(twin.sent()).toBeGreaterThan(256 * KiB);
});

test('a fallback with another date falls under the rules for a changed file', async ({ app, own }) => {
  const [first, fallback] = await Promise.all([
    own(
      startFaultServer(
        midway(file, honest(file), () => page(404)),
        { bytesPerSecond: 16 * MiB },
      ),
    ),
    own(startFaultServer(honest(file, NEW_VERSION), PACE)),
  ]);
  first.beforeCut = () => app.row().untilStored(256 * KiB);
  await app.add(linkTo(first), { mirrors: [linkTo(fallback)] });
  await app.row().until('blocked');
  expect(await app.row().stored()).toBeGreaterThan(0);
  fallback.bytesPerSecond = 16 * MiB;
  await app.row().press('Compare');
  expect(await app.row().save()).toBe(sha256(file));
});

test('dead, stale and lying mirrors are dropped, and what they gave is checked again', async ({
  app,
  own,
}) => {
  const behaviours = [
    dropped,
    honest(subtlyWrong),
    () => page(404),
    honest(noise(5 * MiB, 'last release'), NEW_VERSION),
    misplacing(file, (start) => start % MiB),
    honest(file),
  ];
  const servers = await Promise.all(behaviours.map((behaviour) => own(startFaultServer(behaviour, PACE))));
  const [first, ...mirrors] = servers.map(linkTo);
  await app.add(first!, { mirrors, checksum: sha256(file) });
  await expect(app.row().item).toHaveAttribute('data-proof', 'verified');
  expect(await app.row().save()).toBe(sha256(file));
});

test('a Metalink supplies mirrors, and its pieces expose a lying one', async ({ app, own }) => {
  const servers = await Promise.all(
    [subtlyWrong, file].map((bytes) => own(startFaultServer(honest(bytes), PACE))),
  );
  await app.page
    .getByLabel('Import')
    .setInputFiles(metalink('big.bin', file, servers.map(linkTo), 256 * KiB));
  await expect(app.row().item).toHaveAttribute('data-proof', 'verified');
  expect(await app.row().save()).toBe(sha256(file));
  expect(servers[0]!.sent()).toBeGreaterThan(0);
});

test('Link: rel=duplicate supplies a mirror that finishes the file', async ({ app, own }) => {
  const mirror = await own(startFaultServer(honest(file, NEW_VERSION), PACE));
  const announcing = honest(file, {
    link: `<${linkTo(mirror)}>; rel=duplicate; pri=1`,
    digest: `SHA-256=${Buffer.from(sha256(file), 'hex').toString('base64')}`,
  });
  const origin = await own(
    startFaultServer(
      midway(file, announcing, () => page(410)),
      { bytesPerSecond: 16 * MiB },
    ),
  );
  origin.beforeCut = () => app.row().untilStored(256 * KiB);
  await app.add(linkTo(origin));
  await expect(app.row().item).toHaveAttribute('data-proof', 'verified');
  expect(await app.row().save()).toBe(sha256(file));
});

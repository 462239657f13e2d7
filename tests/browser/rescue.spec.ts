import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import {
  changing,
  honest,
  midway,
  MIDWAY,
  NEW_VERSION,
  page,
  type Behaviour,
} from '../servers/faults-behaviour';
import { altered, noise } from '../servers/faults-content';
import { sentAgain, sentWithin, startFaultServer } from '../servers/faults-server';
import { program } from '../servers/programs';
import { expect, KiB, MiB, sha256, sha256OfFile, type App } from './support';
import { storedDownloads } from './support/inspect';
import { test } from './support/shared-browser';

const file = noise(16 * MiB);
const FAST = { bytesPerSecond: 16 * MiB };
/** What comparing samples may cost. */
const SAMPLES = MiB;

/**
 * An honest server whose reply for the whole file falls silent early. The app asks for that to learn the length, and
 * how much more would be sent before it hangs up depends on the machine.
 */
const sampled = changing(honest(file), (reply) =>
  reply.body.length === file.length
    ? { ...reply, body: file.subarray(0, SAMPLES / 4), ending: 'stall' }
    : reply,
);

/** Serves part of the file to the first signature, and all of it to any other. */
function expiring(): Behaviour {
  const first = midway(file, honest(file), () => page(403, 'Request has expired'));
  return (asked) => (asked.path.includes('Signature=first') ? first : sampled)(asked);
}

async function continueFrom(app: App, url: string, partial: string, checksum?: string) {
  await app.fill(url, { checksum });
  const picker = app.page.getByLabel('Continue from file');
  if (!(await picker.count())) await app.button('Options').click();
  await picker.setInputFiles(partial);
  await app.button('Download').click();
}

test('Replace link refuses another file, and goes on with the same one', async ({ app, own }) => {
  const server = await own(startFaultServer(expiring(), FAST));
  const elsewhere = await own(startFaultServer(honest(file), FAST));
  server.beforeCut = () => app.row().untilStored(MiB);
  await app.add(`${server.origin}/big.bin?Signature=first`);
  const row = app.row();
  await row.until('blocked');
  const kept = await row.stored();
  const { stored: held } = (await storedDownloads(app.page))[0]!;
  await row.press('Replace link');
  const replace = async () => {
    await row.item.getByRole('textbox', { name: 'New link' }).fill(`${elsewhere.origin}/renamed.bin`);
    await row.press('Continue');
  };

  for (const [evidence, other] of [
    ['size', honest(file.subarray(1))],
    ['date', honest(altered(file, [0.1]), NEW_VERSION)],
    ['bytes', honest(noise(file.length, 'another'))],
  ] as const) {
    elsewhere.behaviour = other;
    await replace();
    await expect(row.item.getByRole('alert')).toContainText(`different file: its ${evidence} differ`);
    expect([await row.state(), await row.stored()]).toEqual(['blocked', kept]);
  }

  Object.assign(elsewhere, { behaviour: sampled }).log.length = 0;
  await replace();
  await expect(row.item).toHaveAttribute('data-proof', 'consistent');
  expect(await row.save()).toBe(sha256(file));
  expect(sentAgain(elsewhere.log, held)).toBeLessThan(SAMPLES);
});

test('a link that differs only in its signature renews the unfinished download', async ({ app, own }) => {
  const server = await own(startFaultServer(expiring(), { ...FAST, cors: 'hidden' }));
  server.beforeCut = () => app.row().untilStored(MiB);
  await app.add(`${server.origin}/big.bin?id=7&X-Amz-Date=20200303T100000Z&X-Amz-Signature=first`);
  await app.row().until('blocked');
  const { stored: held } = (await storedDownloads(app.page))[0]!;
  server.log.length = 0;
  server.beforeCut = () => app.row().untilStored(MiB);
  await app.add(`${server.origin}/big.bin?id=7&X-Amz-Date=20200304T100000Z&X-Amz-Signature=second`);
  await app.button('Use as new link').click();
  expect(await app.row().save()).toBe(sha256(file));
  await expect(app.rows).toHaveCount(1);
  expect(sentAgain(server.log, held)).toBeLessThan(SAMPLES);
});

test('partial files left by wget and curl are continued', async ({ app, files, own }) => {
  for (const [peer, flags, checksum] of [
    ['wget', ['--no-config', '--tries=1', '-O'], undefined],
    ['curl', ['-q', '-o'], sha256(file)],
  ] as const) {
    const server = await own(startFaultServer(midway(file, honest(file), sampled), FAST));
    const [url, partial] = [`${server.origin}/${peer}.bin`, path.join(files.root, `${peer}.part`)];
    await once(spawn(program(peer), [...flags, partial, url], { env: {}, stdio: 'ignore' }), 'exit');
    const had = Math.floor(file.length * MIDWAY);
    expect(await sha256OfFile(partial)).toBe(sha256(file.subarray(0, had)));
    server.log.length = 0;

    await continueFrom(app, url, partial, checksum);
    const row = app.row(`${peer}.bin`);
    await expect(row.item).toHaveAttribute('data-proof', checksum ? 'verified' : 'unproven');
    expect(await row.save()).toBe(sha256(file));
    expect(sentWithin(server.log, 0, had)).toBeLessThan(SAMPLES);
    expect(await sha256OfFile(partial)).toBe(sha256(file.subarray(0, had)));
  }
});

test('the holes of a preallocated file are fetched, and a complete file is only checked', async ({
  app,
  files,
  own,
}) => {
  const holed = Buffer.from(file)
    .fill(0, 2 * MiB + 123, 4 * MiB)
    .fill(0, 9 * MiB + 7, 9 * MiB + 40 * KiB)
    .fill(0, 13 * MiB + 4567);
  for (const [name, content, held] of [
    [
      'holed',
      holed,
      [
        { start: 0, end: 2 * MiB },
        { start: 4 * MiB + 4 * KiB, end: 9 * MiB },
        { start: 10 * MiB, end: 13 * MiB },
      ],
    ],
    ['whole', file, [{ start: 0, end: file.length }]],
  ] as const) {
    const server = await own(startFaultServer(sampled, { ...FAST, cors: 'hidden' }));
    const partial = await files.write(`${name}.crdownload`, content);
    await continueFrom(app, `${server.origin}/${name}.bin`, partial.path);
    const row = app.row(`${name}.bin`);
    await expect(row.item).toHaveAttribute('data-proof', 'unproven');
    expect(await row.save()).toBe(sha256(file));
    expect(sentAgain(server.log, held), name).toBeLessThan(SAMPLES);
  }
});

test('a partial file that belongs to something else is refused, with the reason', async ({
  app,
  files,
  own,
}) => {
  const server = await own(startFaultServer(honest(file), FAST));
  const head = file.subarray(0, 8 * MiB);
  for (const [reason, content] of [
    ['bytes differ', noise(MiB, 'another')],
    ['size differs', Buffer.concat([file, head])],
    ['bytes differ', altered(head, [0.25], 4 * MiB)],
  ] as const) {
    await app.page.reload();
    await continueFrom(app, `${server.origin}/big.bin`, (await files.write('other.part', content)).path);
    await expect(app.page.getByRole('alert').filter({ hasText: 'different file' })).toContainText(reason);
    await app.row().until('paused');
    expect(await app.row().stored()).toBe(0);
  }
});

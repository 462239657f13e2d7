import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { honest, redirect } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { World } from './world';

const FILE = noise(40_000);
const LINK = 'http://a/get?id=2';
const servers = { a: honest(FILE, { 'content-disposition': 'attachment; filename="named.bin"' }) };
const md5 = (bytes) => ({ algorithm: 'md5', hex: createHash('md5').update(bytes).digest('hex') }) as const;
const MISMATCH = { state: 'blocked', problem: { kind: 'checksum-mismatch' } };

test.each([
  [FILE, { proof: 'verified' }],
  ['other', MISMATCH],
])('a group’s file meets its entry after a crash, and again after Compare (%#)', async (listed, outcome) => {
  const world = new World(1, { servers });
  await world.start();
  const entries = [{ name: 'named.bin', ...md5(listed) }];
  await world.perform((commands) => commands.importChecksums({ name: 'MD5SUMS', entries, signed: false }));
  world.crash();
  await world.time.runUntil(() => Boolean(world.engine), 5000);
  await world.perform((commands) => commands.addGroup({ id: 'g', name: 'g', files: [{ url: LINK }] }));
  expect(await world.settle(LINK)).toMatchObject(outcome);
  await world.perform((commands) => commands.compare({ key: LINK }));
  expect(await world.settle(LINK)).toMatchObject(outcome);
});

test('a checksum that comes with a new link is held against the file', async () => {
  const world = new World(1, { servers });
  await world.start();
  await world.perform((commands) => commands.add({ files: [{ url: LINK }], paused: true }));
  const link = { url: `${LINK}&new`, checksum: { ...md5('other'), from: 'user' } } as const;
  await world.perform((commands) => commands.replaceLink({ key: LINK, link }));
  expect(await world.settle(LINK)).toMatchObject(MISMATCH);
});

test.each([
  [FILE, { proof: 'verified' }],
  ['other', MISMATCH],
])('an entry is found under the name that a link redirects to (%#)', async (listed, outcome) => {
  const url = 'http://a/latest.iso';
  const world = new World(1, { servers: { a: () => redirect('http://b/disk-1.2.iso'), b: honest(FILE) } });
  await world.start();
  const entries = [{ name: 'disk-1.2.iso', ...md5(listed) }];
  await world.perform((commands) => commands.importChecksums({ name: 'MD5SUMS', entries, signed: false }));
  await world.perform((commands) => commands.add({ files: [{ url }] }));
  expect(await world.settle(url)).toMatchObject(outcome);
});

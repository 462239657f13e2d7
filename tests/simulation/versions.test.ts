import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { stateOfGroup } from '../../src/model/jobs/group';
import { holdersOf, statusFor } from '../../src/model/sharing';
import { honest, NEW_VERSION, page } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { sha256 } from '../servers/files';
import { World } from './world';

const LINK = 'http://a/file.bin';
const SECOND = `${LINK}#2`;
const [OLD, NEW] = [noise(40_000), Buffer.from(noise(40_000)).reverse()];
const TUNING = { overlap: 32, chunk: 2048, minRange: 2048, window: 16_384, bridge: 1024 };
const FAST_AND_FAR = { latencyMs: () => 300, pace: () => ({ bytes: 250_000, ms: 2 }) };
const listed = (bytes) => ({ algorithm: 'sha256', hex: sha256(bytes), from: 'metalink' }) as const;
const typed = (bytes) => ({ ...listed(bytes), from: 'user' }) as const;

async function started() {
  const world = new World(1, { servers: { a: honest(OLD) } }, TUNING);
  const { commands } = await world.start();
  /** Carries out a command, and lets whatever it began come to an end. */
  const run = async (name: string, input: object) => {
    const output = await world.perform(() => commands[name](input));
    await world.time.runUntil(() => false, 120_000);
    return output;
  };
  const group = (id: string, file = {}) => run('addGroup', { id, name: id, files: [{ url: LINK, ...file }] });
  /** What a row has: a group by its id, or without one the lone row. */
  const held = (id?: string) => {
    const [download, ...more] = [...world.disk.downloads.values()].filter(({ listed, groups }) =>
      id ? groups.includes(id) : listed,
    );
    expect(more).toEqual([]);
    const { key, proof, status } = download!;
    if (id) expect(world.disk.members).toContainEqual(expect.objectContaining({ group: id, key }));
    return { key, proof, ...status, bytes: sha256(world.disk.fileOf(key)) };
  };
  const change = () => (world.wire.servers.a = honest(NEW, NEW_VERSION));
  return { world, run, group, held, change };
}

test('an address that is added anew gets a download of its own', async () => {
  const { world, run, change } = await started();
  await run('add', { files: [{ url: LINK }], anew: true });
  change();
  expect(await run('add', { files: [{ url: LINK }], anew: true })).toEqual([{ kind: 'added', key: SECOND }]);
  expect(await world.settle(SECOND)).toMatchObject({ state: 'complete', name: 'file.bin' });
  expect([LINK, SECOND].map((key) => sha256(world.disk.fileOf(key)))).toEqual([OLD, NEW].map(sha256));
  await run('remove', { targets: { keys: [LINK] } });
  expect(await run('add', { files: [{ url: LINK }] })).toEqual([{ kind: 'existing', key: SECOND }]);
});

test('two groups that list one address with different hashes are each held to their own', async () => {
  const { run, group, held, change } = await started();
  await group('first', { checksum: listed(OLD) });
  await group('second', { checksum: listed(NEW) });
  expect(held('second')).toMatchObject({ problem: { kind: 'checksum-mismatch' } });
  change();
  await run('repair', { key: held('second').key, group: 'second' });
  await group('third', { checksum: listed(NEW) });
  expect(held('first')).toMatchObject({ proof: 'verified', bytes: sha256(OLD) });
  expect(held('second')).toMatchObject({ proof: 'verified', bytes: sha256(NEW) });
  expect(held('third').key).toBe(held('second').key);
});

test('a link that a second Metalink lists with another hash gets a second row', async () => {
  const { world, run, change } = await started();
  await run('add', { files: [{ url: LINK, checksum: listed(OLD) }] });
  change();
  await run('add', { files: [{ url: LINK, checksum: listed(NEW) }] });
  expect(await world.settle(LINK)).toMatchObject({ proof: 'verified', sha256: sha256(OLD) });
  expect(await world.settle(SECOND)).toMatchObject({ proof: 'verified', sha256: sha256(NEW) });
});

const DECISIONS: Record<string, (run, held: () => object) => Promise<unknown>> = {
  'Start over': (run, held) => run('startOver', held()),
  Compare: (run, held) => run('compare', held()),
  'a new checksum, and Repair': async (run, held) => {
    await run('setChecksum', { ...held(), checksum: typed(NEW) });
    await run('repair', held());
  },
};

for (const [name, decide] of Object.entries(DECISIONS))
  test.each([
    [undefined, 'g'],
    ['g', undefined],
    ['g', 'h'],
  ])(`${name} in row %s leaves row %s its bytes`, async (decider, other) => {
    const { world, run, group, held, change } = await started();
    for (const row of [other, decider]) await (row ? group(row) : run('add', { files: [{ url: LINK }] }));
    expect(world.disk.downloads.size).toBe(1);
    change();
    await decide(run, () => ({ key: held(decider).key, group: decider }));
    expect(held(decider)).toMatchObject({ state: 'complete', bytes: sha256(NEW) });
    expect(held(other)).toMatchObject({
      key: LINK,
      state: 'complete',
      proof: 'consistent',
      bytes: sha256(OLD),
    });
  });

test('a row’s checksum is checked on a copy, without a request', async () => {
  const { world, run, group, held } = await started();
  await group('g');
  await run('add', { files: [{ url: LINK }] });
  const requests = world.wire.requests.length;
  const checksum = { algorithm: 'md5', hex: createHash('md5').update(OLD).digest('hex'), from: 'user' };
  await run('setChecksum', { key: LINK, checksum });
  expect([held().proof, held('g').proof]).toEqual(['verified', 'consistent']);
  expect(world.wire.requests).toHaveLength(requests);
});

test.each([{}, { checksum: listed(NEW) }])(
  'a group’s update leaves a lone row its bytes (%#)',
  async (file) => {
    const { run, group, held, change } = await started();
    await group('g');
    await run('add', { files: [{ url: LINK }] });
    change();
    await group('g', file);
    expect(held('g')).toMatchObject({ state: 'complete', bytes: sha256(NEW) });
    expect(held()).toMatchObject({ state: 'complete', bytes: sha256(OLD) });
  },
);

test('a link that cannot be checked replaces only its own row’s', async () => {
  const { world, run, held } = await started();
  await run('add', { files: [{ url: LINK }], paused: true });
  await world.perform((commands) =>
    commands
      .addGroup({ id: 'g', name: 'g', files: [{ url: LINK }] })
      .then(() => commands.pause({ targets: 'all' })),
  );
  world.wire.servers.b = honest(NEW);
  await run('replaceLink', { key: LINK, link: { url: 'http://b/other.bin' } });
  await run('resume', { targets: 'all' });
  expect([held().bytes, held('g').bytes]).toEqual([NEW, OLD].map(sha256));
});

test('neither a save nor Remove takes the bytes of another row, and a saved row stays saved', async () => {
  const { world, run, group, held } = await started();
  await run('add', { files: [{ url: LINK }] });
  await group('g');
  const save = {
    files: [{ key: LINK, generation: 0, copies: [{ path: 'f', confirmed: true }] }],
    free: true,
  };
  await run('saved', save);
  expect(held('g').bytes).toBe(sha256(OLD));
  await run('remove', { targets: { groups: ['g'] } });
  expect(held().bytes).toBe(sha256(OLD));
  await run('saved', save);
  expect(world.disk.fileOf(LINK)).toHaveLength(0);
  await group('h');
  expect(held('h')).toMatchObject({ state: 'complete', bytes: sha256(OLD) });
  expect(held().state).toBe('saved');
});

test('the hash that a host lists for a file outranks an imported list that has its name', async () => {
  const { run, group, held } = await started();
  await run('importChecksums', {
    name: 'SUMS',
    entries: [{ name: 'file.bin', ...listed(NEW) }],
    signed: false,
  });
  await group('g', { checksum: { ...listed(OLD), from: 'handler' } });
  expect(held('g').proof).toBe('verified');
});

test.each([403, 404, 410])(
  'a Repair that meets %i says so, and goes on under a fresh link',
  async (status) => {
    const { world, run, held } = await started();
    const damaged = Buffer.from(OLD).fill(7, 5000, 5010);
    world.wire.servers.a = honest(damaged);
    await run('add', { files: [{ url: LINK, checksum: typed(OLD) }] });
    expect(held().problem).not.toHaveProperty('obstacle');
    world.wire.servers.a = () => page(status);
    await run('repair', { key: LINK });
    await world.settle(LINK);
    expect(held()).toMatchObject({ problem: { obstacle: { host: 'a' } }, bytes: sha256(damaged) });
    world.wire.servers.b = honest(OLD);
    await run('replaceLink', { key: LINK, link: { url: 'http://b/file.bin' } });
    expect(held()).toMatchObject({ proof: 'verified', bytes: sha256(OLD) });
  },
);

test('a fresh link with another date and tag can be compared, unless its samples differ', async () => {
  const { world, run, held } = await started();
  await run('continueFromFile', { file: { url: LINK }, partial: partialOf(OLD, 20_000), paused: true });
  const replace = (compare: boolean) =>
    run('replaceLink', { key: LINK, link: { url: 'http://b/file.bin' }, compare });
  world.wire.servers.b = honest(NEW, NEW_VERSION);
  await expect(replace(true)).rejects.toMatchObject({ problem: { kind: 'other-file', evidence: 'bytes' } });
  world.wire.servers.b = honest(OLD, NEW_VERSION);
  await expect(replace(false)).rejects.toMatchObject({ problem: { kind: 'other-file', evidence: 'date' } });
  expect(held()).toMatchObject({ state: 'paused', bytes: sha256(OLD.subarray(0, 20_000)) });
  await replace(true);
  expect(held()).toMatchObject({ state: 'complete', proof: 'consistent', bytes: sha256(OLD) });
});

test.each([
  [401, false],
  [503, false],
  [503, true],
])(
  'Continue from file after a %i fetches only what is missing (hidden headers: %s)',
  async (status, hidden) => {
    const [file, had] = [noise(23_000_000), 13_000_000];
    const world = new World(1, { servers: { a: () => page(status) }, hidden, ...FAST_AND_FAR });
    await world.start();
    await world.perform((commands) =>
      commands.continueFromFile({ file: { url: LINK }, partial: partialOf(file, had) }),
    );
    await world.time.runUntil(() => false, 5000);
    world.wire.servers.a = honest(file);
    await world.perform((commands) => commands.resume({ targets: 'all' }));
    expect(await world.settle(LINK)).toMatchObject({ state: 'complete', sha256: sha256(file) });
    const read = world.wire.requests.reduce((sum, request) => sum + request.read, 0);
    expect(read, JSON.stringify(world.wire.requests)).toBeLessThan(1.1 * (file.length - had));
  },
);

function partialOf(file: Buffer, size: number) {
  return {
    size,
    slice: (start, end) => ({ arrayBuffer: async () => new Uint8Array(file.subarray(start, end)).buffer }),
  };
}

test.each([
  [undefined, 'g'],
  ['g', undefined],
  ['g', 'h'],
])('a file that row %s has paused runs while row %s wants it', async (first, second) => {
  const world = new World(1, { servers: { a: honest(OLD) }, pace: () => ({ bytes: 100, ms: 1000 }) }, TUNING);
  const { commands } = await world.start();
  const targetsOf = (row?: string) => ({ targets: row ? { groups: [row] } : { keys: [LINK] } });
  /** The state of the download, and those that the two rows show. */
  async function after(name: string, input: object) {
    await world.perform(() => commands[name](input));
    await world.time.runUntil(() => false, 2000);
    const download = world.disk.downloads.get(LINK)!;
    const shown = holdersOf(download).map((row) => {
      const group = row && world.disk.groups.get(row);
      return [row, group ? stateOfGroup(group) : statusFor(download, row).state] as const;
    });
    const states = [download.status.state, ...[first, second].map((row) => new Map(shown).get(row))];
    // A start is stored only with the first bytes.
    return states.map((state) => (state === 'queued' ? 'running' : state));
  }
  const add = (id?: string) => after(id ? 'addGroup' : 'add', { id, name: id, files: [{ url: LINK }] });
  await add(first);
  expect(await after('pause', targetsOf(first))).toEqual(['paused', 'paused', undefined]);
  expect(await add(second)).toEqual(['running', 'paused', 'running']);
  expect(await after('resume', targetsOf(first))).toEqual(['running', 'running', 'running']);
  expect(await after('pause', targetsOf(first))).toEqual(['running', 'paused', 'running']);
  expect(await after('pause', targetsOf(second))).toEqual(['paused', 'paused', 'paused']);
  expect(await after('resume', targetsOf(first))).toEqual(['running', 'running', 'paused']);
  expect(await after('remove', targetsOf(first))).toEqual(['paused', undefined, 'paused']);
  await after('resume', targetsOf(second));
  expect(await world.settle(LINK)).toMatchObject({ state: 'complete', sha256: sha256(OLD) });
});

test('an update tries a group’s failed file again', async () => {
  const { world, group, held, change } = await started();
  world.wire.servers.a = () => page(403);
  await group('g');
  expect(held('g')).toMatchObject({ state: 'blocked', problem: { kind: 'forbidden' } });
  change();
  await group('g');
  expect(held('g')).toMatchObject({ state: 'complete', bytes: sha256(NEW) });
});

test('a file that an update found changed does not pass for current when the host cannot be asked again', async () => {
  const { world, run, group, held } = await started();
  const files = [{ url: LINK, path: 'file.bin' }];
  await group('g', files[0]);
  world.wire.servers.a = () => page(403);
  await run('addGroup', { id: 'g', name: 'g', files, drop: ['file.bin'] });
  expect(held('g')).toMatchObject({
    state: 'blocked',
    problem: { kind: 'newer-version' },
    bytes: sha256(OLD),
  });
});

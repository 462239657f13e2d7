import { expect, test } from 'vitest';
import { cutAfter, honest, withoutRanges, type Behaviour } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { isFreed } from '../../src/model/download';
import { sha256 } from '../servers/files';
import { World } from './world';

const FILE = noise(40_000);
const TUNING = { overlap: 32, chunk: 2048, minRange: 2048, window: 16_384, bridge: 1024 };
const LINKS = ['http://a/0.bin', 'http://a/1.bin', 'http://cutting/2.bin', 'http://plain/3.bin'];
const RUNS = Number(process.env.COMMAND_RUNS ?? 30);

const checksum = { algorithm: 'sha256', hex: sha256(FILE), from: 'user' } as const;
const partial = {
  size: FILE.length / 2,
  slice: (start, end) => ({ arrayBuffer: async () => new Uint8Array(FILE.subarray(start, end)).buffer }),
};
const servers: Record<string, Behaviour> = {
  a: honest(FILE),
  cutting: (asked) => cutAfter(honest(FILE)(asked), 3000),
  plain: withoutRanges(FILE),
};

function commandsFor(world: World, url: string): Record<string, () => Promise<unknown>> {
  const { commands } = world.engine!;
  const targets = { keys: [url] };
  const generation = world.disk.downloads.get(url)?.generation ?? 0;
  return {
    add: () => commands.add({ files: [{ url }] }),
    addMirror: () => commands.add({ files: [{ url, mirrors: ['http://a/mirror.bin'] }] }),
    addGroup: () => commands.addGroup({ id: 'g', name: 'g', files: [{ url }] }),
    pause: () => commands.pause({ targets }),
    resume: () => commands.resume({ targets: 'all' }),
    remove: () => commands.remove({ targets }),
    removeGroup: () => commands.remove({ targets: { groups: ['g'] } }),
    startNow: () => commands.startNow({ key: url }),
    startOver: () => commands.startOver({ key: url }),
    reorder: () => commands.reorder({ targets, order: world.random.int(0, 9) }),
    skipChecks: () => commands.skipChecks({ key: url }),
    overrule: () => commands.overrule({ key: url }),
    repair: () => commands.repair({ key: url }),
    compare: () => commands.compare({ key: url }),
    setChecksum: () => commands.setChecksum({ key: url, checksum }),
    replaceLink: () => commands.replaceLink({ key: url, link: { url: `${url}?new` } }),
    continueFromFile: () => commands.continueFromFile({ file: { url }, partial }),
    save: () => commands.saved({ files: [{ key: url, generation }], free: world.random.chance(0.5) }),
    damaged: () => commands.damaged({ key: url, generation, offset: 0 }),
    places: () => commands.changeSettings({ changes: { downloadsAtOnce: world.random.int(1, 4) } }),
  };
}

test(`${RUNS} runs of overlapping commands and crashes all end in the right files`, async () => {
  for (let seed = 0; seed < RUNS; seed++) {
    const pace = () => ({ bytes: 1000, ms: 20 });
    const world = new World(seed, { servers, pace, hidden: seed % 2 === 1 }, TUNING);
    const { random, disk } = world;
    await world.start();
    await world.perform((commands) =>
      commands.add({ files: LINKS.map((url) => ({ url, name: 'given.bin' })) }),
    );
    const story = [`seed ${seed}`];
    disk.onWrite = (before, after) => {
      const lost = ['name', 'checksum'].filter((field) => before?.given[field] && !after.given[field]);
      if (lost.length) story.push(`LOST ${lost} of ${after.key}`);
    };
    let unanswered = new Set<Promise<unknown>>();
    for (let step = 0; step < 30; step++) {
      await world.time.runUntil(() => false, random.pick([0, 3, 20, 300]));
      if (random.chance(0.04)) {
        world.crash();
        unanswered = new Set();
        story.push('crash');
        await world.time.runUntil(() => Boolean(world.engine), 5000);
      }
      const url = random.pick(LINKS);
      const [name, command] = random.pick(Object.entries(commandsFor(world, url)));
      story.push(`${name} ${url}`);
      const answer = command()
        .catch(() => {})
        .then(() => unanswered.delete(answer));
      unanswered.add(answer);
    }
    expect(await world.time.runUntil(() => !unanswered.size, 600_000), story.join('\n')).toBe(true);
    await world.perform((commands) => commands.resume({ targets: 'all', only: 'paused' }));
    await world.time.runUntil(() => false, 120_000);

    expect(world.busy, story.join('\n')).toBe(false);
    expect(story.join('\n'), 'what the user gave is still there').not.toContain('LOST');
    for (const url of LINKS) {
      const why = `${story.join('\n')}\n${url}\n${world.logOf(url)}`;
      const download = disk.downloads.get(url);
      if (download) expect(download, why).toMatchObject({ proof: expect.any(String), sha256: checksum.hex });
      if (download) expect(['complete', 'saved'], why).toContain(download.status.state);
      const held = download && !isFreed(download) ? FILE : Buffer.alloc(0);
      expect(disk.fileOf(url).equals(held), why).toBe(true);
    }
  }
}, 600_000);

test('an update that is cut off by a crash leaves no dropped file in its group', async () => {
  const world = new World(1, { servers }, TUNING);
  await world.start();
  const [dropped, shared, added] = LINKS.map((url, index) => ({ url, path: `${index}.bin` }));
  await world.perform((commands) => commands.add({ files: [{ url: shared!.url }] }));
  await world.perform((commands) => commands.addGroup({ id: 'g', name: 'g', files: [dropped!, shared!] }));
  world.disk.onWrite = (before, { key }) => void (!before && key === added!.url && world.crash());
  const drop = [dropped!.path, shared!.path];
  void world.engine!.commands.addGroup({ id: 'g', name: 'g', files: [added!], drop });
  await world.time.runUntil(() => world.crashes > 0, 10_000);
  expect((await world.settle(added!.url)).state).toBe('complete');
  expect([world.crashes, world.disk.groups.get('g')!.tally.files]).toEqual([1, 1]);
  expect(world.disk.downloads.has(dropped!.url)).toBe(false);
  expect(world.disk.downloads.get(shared!.url)!.groups).toEqual([]);
});

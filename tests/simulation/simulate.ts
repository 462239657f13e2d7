import type { Tuning } from '../../src/engine/ports';
import { subtractRanges } from '../../src/lib/range';
import { sha256 } from '../servers/files';
import { Random } from './random';
import { scenarioOf } from './scenario';
import { World } from './world';

/** Shrunk, so that a file of kilobytes is split, taken over and bridged like one of gigabytes. */
const TUNING: Tuning = { overlap: 64, chunk: 4096, minRange: 2048, window: 24_576, bridge: 3000 };
const URL = 'http://a.test/file.bin';
const STORM_MS = 20_000;

export type Outcome = 'verified' | 'consistent' | 'unproven' | 'asked';

/** One download through a storm of faults and the calm after it. Throws where an invariant breaks. */
export async function simulate(seed: number): Promise<Outcome> {
  const random = new Random(seed * 7919);
  const scenario = scenarioOf(random);
  const { versions } = scenario;
  const latencyMs = () => random.int(1, 60);
  const pace = () => ({ bytes: random.int(500, 6000), ms: random.chance(0.1) ? 700 : random.int(1, 80) });
  const world = new World(
    seed,
    {
      servers: { 'a.test': scenario.server },
      hidden: scenario.hidden,
      relayed: scenario.relayed,
      latencyMs,
      pace,
    },
    TUNING,
  );
  const { disk, time } = world;
  const fail = (what: string): never => {
    throw new Error(
      `Seed ${seed}: ${what} (${scenario.traits.join(', ')}; ${world.crashes} crashes)\n${world.logOf(URL)}`,
    );
  };

  // A small first reply may be replaced by a shorter version.
  const shortest = Math.min(...versions.map(({ length }) => length));
  let lossAllowed = false;
  let shrank = false;
  disk.onWrite = (before, after) =>
    void (shrank ||=
      !lossAllowed &&
      subtractRanges(before?.stored ?? [], after.stored).some(({ start }) => start < shortest));
  await world.start();
  const checksum = random.chance(0.15)
    ? ({ algorithm: 'sha256', hex: sha256(versions[0]!), from: 'user' } as const)
    : undefined;
  await world.perform((commands) => commands.add({ files: [{ url: URL, checksum }] }));

  world.crashChance = random.pick([0, 0.003, 0.02]);
  world.storeFailureChance = random.pick([0, 0, 0.05]);
  if (random.chance(0.1)) disk.quota = random.int(0, versions[0]!.length);
  if (random.chance(0.1)) {
    await time.runUntil(() => disk.chunksOf(URL).length > 1 || world.isSettled(URL), STORM_MS);
    const [chunk] = disk.chunksOf(URL);
    if (chunk) lossAllowed = chunk.damaged = true;
  }
  const impatient = random.chance(0.3);
  const offersSkip = () =>
    impatient && disk.downloads.get(URL)!.secondReading !== undefined && !!world.engine;
  await time.runUntil(() => world.isSettled(URL) || offersSkip(), STORM_MS);
  const skips = offersSkip();
  if (skips) world.engine!.commands.skipChecks({ key: URL }).catch(() => {});
  scenario.calm();
  world.crashChance = world.storeFailureChance = 0;
  disk.quota = Infinity;

  let download = await world.settle(URL, 900_000);
  const damaged = disk.chunksOf(URL).find((chunk) => chunk.damaged);
  if (damaged && download.state === 'complete') {
    // As a save would report it.
    await world.perform((commands) => commands.damaged({ key: URL, generation: 0, offset: damaged.start }));
    download = await world.settle(URL, 900_000);
  }
  if (shrank) fail('stored bytes shrank unasked');
  if (!world.isSettled(URL))
    fail(`neither finished nor asked, but ${download.state} (${download.problem?.kind})`);

  const asked = download.state === 'blocked';
  if (asked) {
    const { problem } = download;
    if (scenario.finishes || problem?.kind === 'internal')
      fail(`asked needlessly: ${JSON.stringify(problem)}`);
    if (!['changed', 'growing'].includes(problem?.kind ?? '') || checksum || random.chance(0.5))
      return 'asked';
    lossAllowed = true;
    await world.perform((commands) => commands.compare({ key: URL }));
    download = await world.settle(URL, 900_000);
    if (!world.isSettled(URL)) fail(`the full comparison never ended, but is ${download.state}`);
    if (download.state === 'blocked') return 'asked';
  }

  const file = disk.fileOf(URL);
  const right = versions.some((version) => version.equals(file));
  if (download.proof === 'unproven' && !skips) fail('unproven, though the user skipped nothing');
  if (!right && download.proof !== 'unproven' && !scenario.mayGoUnnoticed(!download.joined))
    fail(`a wrong file is ${download.proof}`);
  if (file.length !== download.total) fail('the record does not count the chunks');
  if (download.sha256 && download.sha256 !== sha256(file)) fail('the SHA-256 is not that of the file');
  if ((download.proof === 'verified') !== Boolean(checksum)) fail(`the proof is ${download.proof}`);
  return asked ? 'asked' : download.proof!;
}

export async function simulateMany(from: number, count: number): Promise<Record<Outcome, number>> {
  const outcomes = { verified: 0, consistent: 0, unproven: 0, asked: 0 };
  for (let seed = from; seed < from + count; seed++) outcomes[await simulate(seed)]++;
  return outcomes;
}

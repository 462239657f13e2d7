import { expect, test } from 'vitest';
import { bundleSimulation, type Mutation } from './bundle';
import { simulate } from './simulate';

const RUNS = 2000;

test(`${RUNS} downloads through random faults and crashes keep every invariant`, async () => {
  const outcomes = await (await bundleSimulation()).simulateMany(0, RUNS);
  for (const count of Object.values(outcomes)) expect(count).toBeGreaterThan(RUNS / 100);
});

// Seeds beyond the first 2,000 that have each shown a fault of their own.
test.each([3118, 4156, 4357, 7316, 19296, 19374, 19650, 19903, 22145, 27529, 55809, 86852, 91329, 94638])(
  'seed %i keeps every invariant',
  async (seed) => {
    await expect(simulate(seed)).resolves.toBeDefined();
  },
);

const GUARDS: Record<string, Mutation> = {
  'comparing overlaps': {
    file: 'src/lib/bytes.ts',
    remove: 'if (a[index] !== b[index]) return false;',
    leave: ';',
  },
  'comparing validators': {
    file: 'src/engine/ingest/classify/identity.ts',
    remove: 'known !== seen',
    leave: 'false',
  },
  'the second reading': {
    file: 'src/model/evidence.ts',
    remove: 'download.joined ? ofJoined() : undefined',
    leave: 'undefined',
  },
  'checking the end of the file': {
    file: 'src/engine/transfer/final-checks.ts',
    remove: ' && !this.wantsEnd',
    leave: '',
  },
};

test.each(Object.entries(GUARDS))(
  'without %s, the simulation finds a wrong file',
  async (_guard, mutation) => {
    const weakened = await bundleSimulation(mutation);
    let failure = '';
    for (let seed = 0; seed < RUNS && !failure.includes('a wrong file'); seed++) {
      await weakened.simulate(seed).catch((error) => (failure = error.message));
    }
    expect(failure).toContain('a wrong file');
  },
);

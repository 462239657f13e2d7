// Every row of the fault table, four ways. `FAULT=text` runs only the rows whose name matches.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expectedOf, FAULTS, type Fault, type Sight } from '../servers/faults';
import { expect, test } from './support';
import { runFaults, UNKNOWN_LENGTH_LIMIT, type Observation } from './support/fault-run';

const chosen = FAULTS.filter(({ name }) => new RegExp(process.env.FAULT ?? '').test(name));
const STATES = { finish: ['complete'], ask: ['blocked'], 'finish-or-ask': ['complete', 'blocked'] };
const NEXT_STEP = /Resume|Sign in|Replace link|Start over|Keep going|Take it as it is/;

for (const way of ['exposed', 'hidden', 'relayed', 'extension'] as const) {
  const sight = way === 'extension' ? 'exposed' : way;
  test.describe(`headers ${way}`, { tag: way === 'relayed' || way === 'extension' ? '@long' : [] }, () => {
    test.describe.configure({ mode: 'default' });
    let observations: Record<string, Observation>;

    // Playwright starts a new process after a failed test, and the run should not be made again for it.
    test.beforeAll(async () => {
      test.setTimeout(300_000);
      const { outputDir } = test.info().project;
      const kept = path.join(outputDir, `faults-${way}.json`);
      mkdirSync(outputDir, { recursive: true });
      if (!existsSync(kept)) writeFileSync(kept, JSON.stringify(await runFaults(chosen, way)));
      observations = JSON.parse(readFileSync(kept, 'utf8'));
    });

    for (const fault of chosen)
      test(fault.name, () => {
        const seen = observations[fault.name]!;
        try {
          check(fault, sight, { ...seen, state: seen.state === 'saved' ? 'complete' : seen.state });
        } catch (error) {
          throw new Error(seen.story, { cause: error });
        }
      });
  });
}

function check(fault: Fault, sight: Sight, seen: Observation) {
  const { outcome, proof, problem, undetectable } = expectedOf(fault, sight);
  expect(STATES[outcome], `state (${seen.problem})`).toContain(seen.state);
  if (!undetectable && !(fault.tears && seen.state === 'blocked'))
    expect(seen.right, 'the bytes are those of one version').toBe(true);
  if (seen.state === 'complete') expect(proof, 'proof').toContain(seen.proof);
  else {
    expect(seen.problem, 'cause').toBeDefined();
    if (problem) expect(problem, 'cause').toContain(seen.problem);
    expect(seen.buttons.join(), 'next step').toMatch(NEXT_STEP);
    expect(seen.stored, 'bytes kept').toBe(seen.mostStored);
    if (outcome === 'ask' && seen.sentAtFirst > 0) expect(seen.stored, 'bytes kept').toBeGreaterThan(0);
    expect(seen.stored, 'stopped in time').toBeLessThanOrEqual(UNKNOWN_LENGTH_LIMIT);
  }
  if (fault.resumes && !fault.mostSent) expect(seen.refetched, 'share fetched again').toBeLessThan(0.5);
  if (fault.readsTwice) expect(seen.copiesSent).toBeGreaterThanOrEqual(2);

  if (fault.waitsMs && sight !== 'hidden') expect(seen.waitedMs).toBeGreaterThan(fault.waitsMs - 500);
  if (fault.extension) expectPortable(seen.name, fault.extension);
}

function expectPortable(name: string, extension: string) {
  expect(name.slice(-extension.length)).toBe(extension);
  expect(name).not.toMatch(/[<>:"/\\|?*\p{Cc}\p{Cf}]|^\.|^(con|prn|aux|nul|com\d|lpt\d)\./iu);
  expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255);
}

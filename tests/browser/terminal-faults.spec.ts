// The fault table, straight to disk. `FAULT=text` runs only the rows whose name matches, and prints their verdicts.
import { expectedOf, FAULTS, NAME_FAULTS, TRANSFER_FAULTS, type Fault } from '../servers/faults';
import { expect, test } from './support';
import { runInLibrary } from './support/library-faults';

/** No row of these makes the engine wait for long. */
const QUICK = [...TRANSFER_FAULTS.Ranges.slice(0, 8), ...NAME_FAULTS];

async function check(all: Fault[]) {
  const faults = all.filter(({ name }) => new RegExp(process.env.FAULT ?? '').test(name));
  for (const [index, { results, verdict }] of (await runInLibrary(faults)).entries()) {
    const fault = faults[index]!;
    const { outcome, proof, problem, undetectable } = expectedOf(fault, 'relayed');
    if (process.env.FAULT !== undefined) console.log(`${verdict}\t${fault.name}`);
    const first = results[0]!;
    const story = `${fault.name}: ${JSON.stringify(results)}`;
    if (!undetectable) expect.soft(verdict, story).not.toBe('wrong');
    if (outcome !== 'finish-or-ask')
      expect.soft(first.state, story).toBe(outcome === 'ask' ? 'failed' : 'saved');
    if (first.state === 'saved') expect.soft(proof, story).toContain(first.proof);
    else if (problem) expect.soft(problem, story).toContain(first.failure?.kind);
    expect.soft(first.gaveUp, story).toBeFalsy();
    if (fault.extension) expect.soft(first.path?.endsWith(fault.extension), story).toBe(true);
  }
}

test('the quick faults leave no wrong file on disk', () => check(QUICK));

test('nor does the whole table', { tag: '@long' }, async () => {
  test.slow();
  await check(FAULTS);
});

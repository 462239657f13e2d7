import { expect, test } from 'vitest';
import { DEFAULT_REAP_OPTIONS } from '../../../src/model/jobs/reap';
import { stateOfGroup } from '../../../src/model/jobs/group';
import { isFinished } from '../../../src/model/status';
import { Random } from '../random';
import { Computer } from './computer';
import { unzipped } from './contents';
import { Host, LISTING, SITE } from './host';
import { UserFiles } from './user-files';

/** The app beside a sound host, with a user who agrees to everything. */
function started() {
  const [host, files] = [new Host(new Random(1)), new UserFiles(new Random(1))];
  const computer = new Computer(new Random(1), host, files, () => {});
  computer.answer = () => true;
  computer.start();
  /** Some of the work runs on real time, so the fake clock is moved on until it and every job have ended. */
  async function done<T>(work: Promise<T>): Promise<T> {
    let ended = false;
    work.finally(() => (ended = true)).catch(() => {});
    const rests = () =>
      ended && [...computer.disk.groups.values()].every((job) => isFinished(stateOfGroup(job)));
    while (!(await computer.time.runUntil(rests, 100))) await new Promise(setImmediate);
    await computer.time.runUntil(() => false, 60_000);
    return work;
  }
  return { ...computer.app!, computer, host, files, done };
}

test('a refresh of a collection that was saved as a ZIP fetches only what has changed', async () => {
  const { commands, queries, computer, host, files, done } = started();
  const { collection } = (await done(commands.addText({ text: LISTING, options: {} }))).offers[0]!;
  const review = await done(queries.review({ collection }));
  await done(commands.pick({ review, picked: collection.files }));
  const row = { kind: 'group', id: collection.id } as const;
  const job = () => computer.disk.groups.get(row.id)!;
  await done(commands.save({ row, to: 'zip' }));
  await done(commands.refresh(row));
  expect(job().tally.states.saved).toBe(host.files.length);

  host.publish(`${LISTING}b.dat`, 500);
  await done(commands.refresh(row));
  await done(commands.save({ row, to: 'zip' }));
  const [first, second] = [...files.picked.files.values()].map(({ bytes }) => [...unzipped(bytes)!.keys()]);
  expect([first!.length, second, stateOfGroup(job())]).toEqual([host.files.length, ['b.dat'], 'saved']);
});

test('the results say where a site was saved', async () => {
  const { commands, files, done } = started();
  const id = await done(commands.startReap({ start: SITE, options: DEFAULT_REAP_OPTIONS }));
  const row = { kind: 'group', id } as const;
  await done(commands.save({ row, to: 'zip' }));
  await done(commands.exportResults({ rows: [row] }));
  expect(files.exported).toContain(`${SITE},${[...files.picked.files.keys()][0]},,saved`);
});

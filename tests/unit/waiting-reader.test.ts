import fc from 'fast-check';
import { expect, test } from 'vitest';
import { newDownload, startedOver } from '../../src/engine/commands/new-download';
import { readWaiting, untilWhole } from '../../src/engine/read/waiting';
import { StoredDownload } from '../../src/engine/stored/stored-download';
import { clock } from '../../src/hosts/browser/clock';
import { addRange, type Range } from '../../src/lib/range';
import { ChangedError } from '../../src/model/read-errors';
import { emptyMemory, memoryStorage } from '../../src/storage/memory/storage';
import { seededBytes } from '../servers/files';

const [COUNT, SIZE] = [8, 100];
const BYTES = new Uint8Array(seededBytes(COUNT * SIZE));
const ALL = { start: 0, end: Infinity };
const settled = () => new Promise(setImmediate);

async function begun(total?: number) {
  const storage = memoryStorage(emptyMemory());
  const listeners = new Set<() => void>();
  const { download } = newDownload({ url: 'http://h/f' }, { listed: true, groups: [], order: 0, addedAt: 0 });
  const stored = new StoredDownload(download, storage, clock, () => listeners.forEach((hear) => hear()));
  await stored.update({ total });
  const stop = new AbortController();
  const onChange = (_: string, hear: () => void) => (listeners.add(hear), () => void listeners.delete(hear));
  const waiting = { storage, onChange, signal: stop.signal };
  const store = (index: number) => {
    const [start, end] = [index * SIZE, (index + 1) * SIZE];
    const put = [{ start, source: 0, bytes: BYTES.slice(start, end) }];
    return stored.update((now) => ({ stored: addRange(now.stored, { start, end }) }), { put });
  };
  const read = (range: Range) => {
    const got: number[] = [];
    const done = (async () => {
      for await (const bytes of readWaiting(waiting, stored.download, range)) got.push(...bytes);
    })();
    done.catch(() => {});
    return { got, done };
  };
  return { stored, waiting, stop, listeners, store, read };
}

test('gives any range, whatever the order of arrival and whether or not the length is known', () => {
  const offset = fc.integer({ min: 0, max: BYTES.length + 50 });
  const order = fc.shuffledSubarray([...Array(COUNT).keys()], { minLength: COUNT });
  return fc.assert(
    fc.asyncProperty(offset, offset, order, fc.boolean(), async (start, length, indexes, isSized) => {
      const { stored, store, read, listeners } = await begun(isSized ? BYTES.length : undefined);
      const { got, done } = read({ start, end: start + length });
      for (const index of indexes) await store(index).then(settled);
      await stored.update({ total: BYTES.length, event: { type: 'complete' } });
      await done;
      expect(got).toEqual([...BYTES.subarray(start, start + length)]);
      expect(listeners.size).toBe(0);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('waits at a gap and at suspect bytes, and for the last check', async () => {
  const { stored, waiting, store, read } = await begun(BYTES.length);
  for (const index of [0, 1, 3]) await store(index);
  await stored.update({ suspect: [{ start: 150, end: 160 }] });
  const { got } = read(ALL);
  let isWhole = false;
  const whole = untilWhole(waiting, stored.download).then(() => (isWhole = true));
  await expect.poll(() => got.length).toBe(150);
  await stored.update({ suspect: [] });
  await expect.poll(() => got.length).toBe(200);
  for (const index of [2, 4, 5, 6, 7]) await store(index);
  await expect.poll(() => got.length).toBe(BYTES.length);
  expect(isWhole).toBe(false);
  await stored.update({ event: { type: 'complete' } });
  await whole;
});

test.each<[string, (stored: StoredDownload) => Promise<void>]>([
  ['is repaired', (stored) => stored.update({}, { rewrites: true })],
  ['starts over', (stored) => stored.update(startedOver(stored.download), { clear: true })],
  ['gets another length', (stored) => stored.update({ total: SIZE })],
  ['is freed', (stored) => stored.update({ event: { type: 'save', bytes: 'freed' } })],
])('throws, and never ends short, when the download %s', async (_, change) => {
  const { stored, store, read } = await begun(BYTES.length);
  await store(0);
  const { got, done } = read(ALL);
  await expect.poll(() => got.length).toBe(SIZE);
  await change(stored);
  await expect(done).rejects.toBeInstanceOf(ChangedError);
});

test('the signal ends a wait', async () => {
  const { stop, read, listeners } = await begun(BYTES.length);
  const { done } = read(ALL);
  await settled();
  stop.abort(new Error('enough'));
  await expect(done).rejects.toThrow('enough');
  expect(listeners.size).toBe(0);
});

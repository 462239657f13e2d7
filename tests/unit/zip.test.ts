import { expect, test } from 'vitest';
import { MiB } from '../../src/lib/bytes';
import type { Entry } from '../../src/jobs/entries/entry';
import { zipEntry } from '../../src/save/zip';

function entry(path: string, size: number, onRead: () => unknown): Entry {
  return {
    path,
    size,
    async *read() {
      await onRead();
      yield new Uint8Array(size).fill(path.charCodeAt(0));
    },
  };
}

async function zipped(entries: Entry[]) {
  const parts: Uint8Array[] = [];
  for await (const part of zipEntry('all.zip', entries).read()) parts.push(part);
  return Buffer.concat(parts).toString('latin1');
}

test('a few small files are read before their turn, and written in order', async () => {
  const begun: string[] = [];
  let early: string[] = [];
  const later = (path: string, size: number) => entry(path, size, () => begun.push(path));
  const zip = await zipped([
    entry('a', MiB, () => (early = [...begun])),
    later('b', 100),
    later('c', MiB),
    ...Array.from({ length: 100 }, (_, index) => later(`d${index}`, 100)),
  ]);
  expect(early).toContain('b');
  expect(early).not.toContain('c');
  expect(early.length).toBeLessThan(20);
  const contents = zip.match(/a{100,}|b{100,}|c{100,}|d{100}/g)!;
  expect(contents.map(([letter]) => letter).join('')).toBe(`abc${'d'.repeat(100)}`);
});

test('a file that fails before its turn fails the ZIP', async () => {
  const damage = new Error('damaged');
  const failing = (path: string) => entry(path, 100, () => Promise.reject(damage));
  await expect(zipped([entry('a', MiB, () => {}), failing('b'), failing('c')])).rejects.toBe(damage);
});

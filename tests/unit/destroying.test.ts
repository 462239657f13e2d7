import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changesBetween, dropsMost, vanishedFolders } from '../../src/model/jobs/listing-changes';
import { planUpdate } from '../../src/save/collection/update';
import { mayDestroyFile, mayDropBytes } from '../../src/save/may-destroy';
import { underSomeName } from '../../src/save/folder/some-name';
import { FolderError } from '../../src/storage/folder';

const file = (path: string, size = 1) => ({ path, size, url: `https://a.example/${path}` });
const paths = fc.subarray(['a', 'ab', 'd/a', 'd/e/a', 'de/a', 'f/a']);

test('an update drops only what is gone from a folder that was read, or is replaced by a picked file', () => {
  const closed = fc.subarray(['a', 'd/', 'd/e', 'f/']);
  fc.assert(
    fc.property(
      paths,
      paths,
      paths,
      paths,
      paths,
      closed,
      (taken, hosted, grown, ticked, pending, closed) => {
        const isHidden = (path: string) =>
          closed.some((place) => `${path}/`.startsWith(place.replace(/\/?$/, '/')));
        const files = hosted
          .filter((path) => !isHidden(path))
          .map((path) => file(path, grown.includes(path) ? 2 : 1));
        const now = { files, leftOut: closed.map((path) => ({ path, reason: 'refused' })) };
        const earlier = {
          files: taken.map((path) => file(path)),
          gone: pending.filter((path) => !taken.includes(path)),
        };
        const picked = files.filter(({ path }) => ticked.includes(path));
        const { drop, picks } = planUpdate(earlier, now, changesBetween(earlier, now), picked);
        const isGone = (path: string) => !hosted.includes(path) && !isHidden(path);
        const isReplaced = (path: string) => picked.some((one) => one.path === path && one.size === 2);
        expect(drop.toSorted()).toEqual(taken.filter((path) => isGone(path) || isReplaced(path)));
        expect(new Set(picks.gone)).toEqual(new Set([...taken, ...pending].filter(isGone)));
        expect(picks.files.map(({ path }) => path)).toEqual(
          expect.arrayContaining(taken.filter((path) => !isGone(path))),
        );
        expect(changesBetween(picks, now).added).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test('a list that may go on elsewhere hides its whole folder, and losing more than half asks', () => {
  const earlier = { files: ['a', 'd/a', 'd/b'].map((path) => file(path)) };
  const paged = { files: [], leftOut: [{ path: 'd/Next', reason: '', mayHide: 'd/' }] };
  expect(changesBetween(earlier, paged)).toMatchObject({ gone: ['a'], unread: ['d/a', 'd/b'] });
  expect([['a'], ['d/a', 'd/b']].map((gone) => dropsMost(earlier, { gone }))).toEqual([false, true]);
  expect([...vanishedFolders(['a', 'd/a', 'd/e/a'], [file('d/b')])]).toEqual([['d/e/', 'd/e/a']]);
});

test('a file on disk goes only if it is ours, unedited, and what the reason is about', () => {
  const disk = { size: 3, lastModified: 7 };
  const ours = { seen: disk, job: 'g', path: 'a', own: true };
  const gone = { kind: 'gone', job: 'g', path: 'a', confirmed: new Set(['a']) } as const;
  for (const reason of [gone, { kind: 'newer-version', job: 'g', path: 'a' } as const]) {
    expect(mayDestroyFile(disk, [ours], reason)).toBe(true);
    expect(mayDestroyFile(disk, [], reason)).toBe(false);
    for (const other of [
      { own: false },
      { seen: { ...disk, size: 4 } },
      { seen: { ...disk, lastModified: 8 } },
      { job: 'h' },
      { path: 'b' },
      { wanted: 'b' },
    ])
      expect(mayDestroyFile(disk, [{ ...ours, ...other }], reason)).toBe(false);
  }
  expect(mayDestroyFile(disk, [ours], { ...gone, confirmed: new Set() })).toBe(false);
  expect(mayDestroyFile(disk, [], { kind: 'agreed' })).toBe(true);
});

test('stored bytes go after a save only if every row has a copy on disk', () => {
  const download = { status: { state: 'complete' } as const, listed: true, groups: ['g'] };
  const after = (...copies: { group?: string; confirmed: boolean }[]) =>
    mayDropBytes({ kind: 'saved', download, copies });
  expect(after({ confirmed: true }, { group: 'g', confirmed: true })).toBe(true);
  expect(after({ confirmed: true }, { group: 'g', confirmed: false })).toBe(false);
  expect(after({ group: 'g', confirmed: true })).toBe(false);
});

test('the search for a name ends where every name is refused, and where it is cancelled', async () => {
  const stop = new AbortController();
  const refuse = () => Promise.reject(new FolderError({ failure: 'other-kind', path: '' }));
  await expect(underSomeName('é.bin', stop.signal, refuse)).rejects.toMatchObject({
    failure: 'other-kind',
  });
  const taken = async (_: string, number: number) => void (number === 100 && stop.abort());
  await expect(underSomeName('a.bin', stop.signal, taken)).rejects.toMatchObject({ name: 'AbortError' });
});

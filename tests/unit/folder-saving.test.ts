import 'fake-indexeddb/auto';
import { IDBFactory } from 'fake-indexeddb';
import { openDB } from 'idb';
import { beforeEach, describe, expect, test } from 'vitest';
import { blobEntry, type Entry } from '../../src/jobs/entries/entry';
import { UNWATCHED } from '../../src/lib/content';
import { localLocks } from '../../src/lib/locks';
import type { Download } from '../../src/model/download';
import {
  collectionDestination,
  compareFolder,
  makeWay,
  settleFolder,
} from '../../src/save/collection/folder';
import type { Destinations } from '../../src/save/destinations';
import { folderDestination } from '../../src/save/folder/destination';
import type { Disk } from '../../src/save/folder/disk';
import { pickFile } from '../../src/save/picked-file';
import { isCopyIn, save, type Copy, type SaveHost } from '../../src/save/save';
import { idbWritten } from '../../src/storage/idb/written';
import { memoryWritten } from '../../src/storage/memory/written';
import type { StorageReader } from '../../src/storage/storage';
import type { Written } from '../../src/storage/written';
import { MemoryFolder } from '../simulation/memory-folder';

beforeEach(() => void (globalThis.indexedDB = new IDBFactory()));

const storage = { members: async () => [], downloads: async () => [] } as unknown as StorageReader;
const host: SaveHost = { storage, saved: async () => {} };
const entry = (path: string, text: string): Entry => blobEntry(path, new Blob([text]));
const diskOf = (written: Written): Disk => ({ written, locks: localLocks(), lastNumbers: new Map() });
const texts = ({ files }: MemoryFolder) =>
  Object.fromEntries([...files].map(([path, { bytes }]) => [path, new TextDecoder().decode(bytes)]));
const update = (disk: Disk, folder: MemoryFolder, path: string, text: string, job = 'job') =>
  collectionDestination(disk, folder, job, () => false).write(entry(path, text), UNWATCHED);

describe.each([
  ['memory', memoryWritten],
  ['IndexedDB', idbWritten],
])('with the record in %s', (_, newWritten) => {
  test('a job replaces only what it wrote in that very folder, while that is unedited', async () => {
    const disk = diskOf(newWritten());
    const [folder, namesake] = [new MemoryFolder('Data', '1'), new MemoryFolder('Data', '2')];
    await update(disk, folder, 'd/a', 'one');
    // The same size and time as ours.
    namesake.put('d/a', '');
    namesake.put('d/a', 'own');
    expect(await namesake.stat('d/a')).toEqual(await folder.stat('d/a'));
    expect(await update(disk, namesake, 'd/a', 'two')).toBeUndefined();
    expect(await update(disk, folder, 'd/a', 'two', 'other job')).toBeUndefined();
    expect(await update(disk, folder, 'd/a', 'two')).toBe('d/a');
    expect(texts(folder)).toEqual({ 'd/a': 'two' });
    folder.put('d/a', 'own');
    expect(await update(disk, folder, 'd/a', 'three')).toBeUndefined();
    expect([texts(folder), texts(namesake)]).toEqual([{ 'd/a': 'own' }, { 'd/a': 'own' }]);
  });

  test('a crash leaves an empty file that only a save to that folder takes over', async () => {
    const written = newWritten();
    const [folder, namesake] = [new MemoryFolder('Data', '1'), new MemoryFolder('Data', '2')];
    const write = (to: MemoryFolder) =>
      folderDestination(diskOf(written), to).write(entry('a', 'x'), UNWATCHED);
    await new Promise<void>((crashed) => {
      folder.before = (step) => (step === 'commit' ? new Promise(() => crashed()) : undefined);
      void write(folder);
    });
    folder.before = () => {};
    namesake.put('a', '');
    expect([await write(namesake), await write(folder)]).toEqual(['a (2)', 'a']);
    expect(await written.at('a')).toEqual([]);
  });

  test('a failed write leaves no empty file, and an earlier version stays ours', async () => {
    const [disk, folder] = [diskOf(newWritten()), new MemoryFolder('Data')];
    await update(disk, folder, 'a', 'one');
    folder.before = (step) => (step === 'commit' ? 'disk-full' : undefined);
    for (const path of ['a', 'b'])
      await expect(update(disk, folder, path, 'two')).rejects.toMatchObject({ failure: 'disk-full' });
    expect(texts(folder)).toEqual({ a: 'one' });
    folder.before = () => {};
    expect(await update(disk, folder, 'a', 'two')).toBe('a');
  });

  test('what cannot be read is neither overwritten nor taken for gone', async () => {
    const [disk, folder] = [diskOf(newWritten()), new MemoryFolder('Data')];
    for (const path of ['p/d/e/old', 'p/edited']) await update(disk, folder, path, 'one');
    folder.put('p/edited', 'own');
    await disk.written.putPicks('job', { files: [], gone: ['d/e/old', 'edited'] });
    const settle = async () => {
      await settleFolder({ ...disk, storage }, folder, 'p/', 'job');
      return compareFolder({ ...disk, storage }, folder, 'p/', 'job');
    };
    folder.before = (step) => (step === 'read' || step === 'list' ? 'not-allowed' : undefined);
    await expect(update(disk, folder, 'p/edited', 'two')).rejects.toMatchObject({ failure: 'not-allowed' });
    await expect(settle()).rejects.toMatchObject({ failure: 'not-allowed' });
    folder.before = () => {};
    expect(await settle()).toEqual({ missing: [], altered: [], extra: ['edited'] });
    expect([texts(folder), [...folder.folders]]).toEqual([{ 'p/edited': 'own' }, ['', 'p']]);
  });

  test('each job keeps a subfolder that no disk takes for another’s', async () => {
    const written = newWritten();
    expect(await written.subfolder('1', 'data')).toBe('data');
    expect(await written.subfolder('2', 'DATA')).toBe('DATA (2)');
    expect(await written.subfolder('1', 'renamed')).toBe('data');
  });
});

test('what format 2 recorded of files on disk carries over', async () => {
  const folder = new MemoryFolder('Data');
  for (const path of ['ours', 'dropped', 'theirs']) folder.put(path, 'one');
  folder.put('cut', '');
  const collections = await openDB('keepbytes-collections', 1, {
    upgrade(db) {
      db.createObjectStore('subfolders', { keyPath: 'group' }).put({ group: 'job', name: 'tiny (2)' });
      db.createObjectStore('picks').put({ files: [], gone: ['dropped'] }, 'job');
      db.createObjectStore('seen', { keyPath: ['group', 'path'] });
    },
  });
  for (const path of ['ours', 'dropped', 'theirs'])
    await collections.put('seen', {
      group: 'job',
      path,
      own: path !== 'theirs',
      ...(await folder.stat(path)),
    });
  await openDB('keepbytes-folders', 1, {
    upgrade: (db) => void db.createObjectStore('begun').put(true, 'DATA/CUT'),
  });
  await openDB('keepbytes-names', 1, {
    upgrade: (db) => void db.createObjectStore('names').put('hash', 'A.ISO'),
  });

  const disk = diskOf(idbWritten());
  expect(await disk.written.subfolder('job', 'tiny')).toBe('tiny (2)');
  const picks = await disk.written.picks('job');
  await makeWay(disk, folder, '', 'job', { ...picks, files: [{ url: '', path: 'dropped/new' }] });
  const other = new MemoryFolder('Other');
  other.put('cut', '');
  expect(await update(disk, other, 'cut', 'two')).toBeUndefined();
  for (const path of ['ours', 'theirs', 'cut']) await update(disk, folder, path, 'two');
  expect(texts(folder)).toEqual({ ours: 'two', theirs: 'one', cut: 'two' });

  const offered: string[] = [];
  const destinations = {
    written: idbWritten(),
    canPickFile: () => true,
    pickFile: async (name: string) => void offered.push(name),
  } as unknown as Destinations;
  for (const id of ['hash', 'another', undefined]) await pickFile({ storage, destinations }, 'a.iso', id);
  expect(offered).toEqual(['a.iso', 'a (2).iso', 'a (2).iso']);
});

test('a download counts as saved only once all its paths are written, and names its folder', async () => {
  const folder = new MemoryFolder('Data', '1');
  folder.put('b2', 'own');
  const entries = ['a1', 'b1', 'b2'].map((path) => ({
    ...entry(path, 'x'),
    exact: true,
    holds: [{ path, download: { key: path[0] } as Download }],
  }));
  const copies: Copy[] = [];
  const run = (agrees: boolean) =>
    save(
      { ...host, mayReplace: async () => agrees },
      entries,
      folderDestination(diskOf(memoryWritten()), folder),
      UNWATCHED,
      async (made) => void copies.splice(0, Infinity, ...made),
    );
  expect(await run(false)).toEqual([entries[2]]);
  expect(copies.map(({ path }) => path)).toEqual(['a1']);
  expect([folder, new MemoryFolder('Data', '2')].map((one) => isCopyIn(copies[0]!, one))).toEqual([
    true,
    false,
  ]);
  expect(await run(true)).toEqual([]);
  expect(copies.map(({ path }) => path).sort()).toEqual(['a1', 'b1', 'b2']);
});

test('an entry that is written alone comes between the others, and tells its name first', async () => {
  const folder = new MemoryFolder('Data');
  folder.put('film', 'own');
  const steps: string[] = [];
  folder.before = (step, path) => void (/create|commit/.test(step) && steps.push(path));
  async function* entries(): AsyncGenerator<Entry> {
    let given = '';
    yield entry('first', 'x');
    yield { ...entry('film', 'x'), alone: true, onWritten: (path) => void (given = path) };
    yield entry(`${given}.vtt`, 'x');
  }
  await save(host, entries(), folderDestination(diskOf(memoryWritten()), folder), UNWATCHED);
  expect(steps).toEqual(['first', 'film (2)', 'film (2).vtt'].flatMap((path) => [path, path]));
});

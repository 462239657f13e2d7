import 'fake-indexeddb/auto';
import { IDBFactory } from 'fake-indexeddb';
import { expect, test } from 'vitest';
import { EMPTY_TALLY, stateOfGroup } from '../../src/model/jobs/group';
import { DEFAULT_REAP_OPTIONS } from '../../src/model/jobs/reap';
import { Database } from '../../src/storage/idb/database';
import { MIGRATIONS } from '../../src/storage/idb/schema';
import { createStorage } from '../../src/storage/idb/storage';

const START = 'https://h.test/';
const problem = { kind: 'not-found', host: 'h.test' };
const tally = { ...EMPTY_TALLY, files: 2, states: { complete: 2 } };
const group = (id) => ({ id, name: id, order: 1, addedAt: 1, tally });

/** Opens what version 2 stored as `records`, by store. */
async function upgraded(records) {
  globalThis.indexedDB = new IDBFactory();
  await new Database(() => undefined, MIGRATIONS.slice(0, 2)).use(async (db) => {
    for (const [store, value, key] of records) await db.put(store, value, key);
    db.close();
  });
  return createStorage(new Database(() => undefined));
}

test.each([
  [{ state: 'done' }, { state: 'complete' }],
  [{ state: 'saved' }, { state: 'saved', bytes: 'kept' }],
  [{ state: 'paused' }, { state: 'paused' }],
  [{ state: 'running' }, { state: 'running', by: 'engine' }],
  [
    { state: 'waiting', problem },
    { state: 'waiting', problem },
  ],
  [
    { state: 'blocked', problem },
    { state: 'blocked', problem },
  ],
  [{ state: 'blocked' }, { state: 'running', by: 'engine' }],
])('a reap that was %j becomes a site job', async (was, status) => {
  const crawl = { root: START, run: 2, counts: { new: 2 } };
  const options = { ...DEFAULT_REAP_OPTIONS, depth: 3 };
  const reap = { ...crawl, id: 'r', start: START, options, headers: { authorization: 'Basic a' } };
  const storage = await upgraded([
    ['groups', { ...group('r'), crawl: { ...crawl, ...was, purpose: 'mirror' } }],
    ['reaps', { ...reap, ...was }],
  ]);
  expect(await storage.sites.reaps()).toEqual([{ ...reap, status }]);
  expect(await storage.groups()).toEqual([
    { ...group('r'), kind: 'site', link: { url: START }, selection: options, status, crawl, keepsKeys: true },
  ]);
});

test.each([
  [{ checked: true }, 'complete', undefined],
  [{}, 'verifying', undefined],
  [{ trouble: { problem, retries: true } }, 'waiting', undefined],
  [{ trouble: { problem, file: '1.ts' } }, 'blocked', '1.ts'],
])('a video with %j keeps its state, its link and its segments', async (was, state, heldAt) => {
  const video = { prefix: '', seconds: 2, tracks: [{ kind: 'main' }] };
  const [link, choice] = [{ url: `${START}v.m3u8` }, { quality: '720', subtitles: [] }];
  const segment = (url) => ({ url, segment: true, groups: ['v'], status: { state: 'complete' } });
  const storage = await upgraded([
    ['groups', { ...group('v'), video: { ...video, link, choice, ...was } }],
    ['downloads', segment('alone')],
    ['bundles', [segment('bundled')], ['complete', 'b']],
  ]);
  const [job] = await storage.groups();
  const status = { state, problem: was.trouble?.problem };
  expect(job).toEqual({ ...group('v'), kind: 'video', link, selection: choice, status, heldAt, video });
  expect(stateOfGroup(job)).toBe(state);
  expect(await storage.downloads(['alone', 'bundled'])).toMatchObject([{ isPart: true }, { isPart: true }]);
});

test('any other group becomes a collection whose link is its id', async () => {
  const [job] = await (await upgraded([['groups', group(START)]])).groups();
  expect(job).toMatchObject({ ...group(START), kind: 'collection', link: { url: START }, selection: {} });
});

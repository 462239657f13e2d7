import 'fake-indexeddb/auto';
import { IDBFactory } from 'fake-indexeddb';
import { vi } from 'vitest';
import { startEngine } from '../../../src/engine/engine';
import { needsEngine } from '../../../src/model/download';
import { DEFAULT_REAP_OPTIONS } from '../../../src/model/reap';
import { startReaper } from '../../../src/reap/reaper';
import { readSite } from '../../../src/save/site';
import { storedEntry } from '../../../src/save/stored-file';
import { Database } from '../../../src/store/database';
import { createStore } from '../../../src/store/engine-store';
import { readAddresses, readReap } from '../../../src/store/reap-reads';
import { createReapStore } from '../../../src/store/reap-store';
import { clock, createHasher } from '../../../src/worker/platform';

export const H = 'http://h.test';
export const page = (...links) => ({ body: links.map((link) => `<a href="${link}">`).join('') });

/** The real crawler, engine and store. `serve` maps a path and its request to `{ body, type, etag, status, to }`. */
export async function startRig(serve) {
  globalThis.indexedDB = new IDBFactory();
  const ignore = () => undefined;
  const database = new Database(ignore);
  const store = createStore(database, ignore);
  const requested = [];

  async function request(asked) {
    const { url, range, manualRedirect } = asked;
    requested.push(url.replace(H, ''));
    const {
      body = '',
      type = 'text/html',
      etag,
      to,
      status,
    } = (await serve(url.replace(H, ''), asked)) ?? { status: 404 };
    if (to && !manualRedirect) return request({ ...asked, url: new URL(to, url).href });
    const whole = Buffer.from(body);
    const parts = [new Uint8Array(whole.subarray(range?.start, range?.end))];
    const headers = {
      'content-type': type,
      'content-length': String(parts[0].length),
      'content-range': range && `bytes ${range.start}-${range.start + parts[0].length - 1}/${whole.length}`,
      location: to,
      etag,
    };
    const reply = {
      url,
      route: 'relay',
      showsAllHeaders: true,
      header: (name) => headers[name],
      read: async () => parts.pop(),
    };
    return { ...reply, status: status ?? (to ? 302 : range ? 206 : 200) };
  }

  const listener = { changed: ignore, removed: ignore, settingsChanged: ignore, busy: ignore };
  const engine = await startEngine(
    { clock, store, createHasher, network: { request, admit: ignore } },
    listener,
  );
  const ports = {
    clock,
    createHasher,
    store: createReapStore(database, ignore),
    engine: engine.crawlerApi,
  };
  let reaper = await startReaper(ports, engine.commands, ignore);
  let id;

  return {
    engine,
    requested,
    working: () => store.working(),
    chunks: () => database.use((db) => db.count('chunks')),
    async begin(path, options = {}) {
      const all = { ...DEFAULT_REAP_OPTIONS, sitemaps: false, ...options };
      ({ id } = await reaper.commands.reap({ start: H + path, options: all }));
    },
    async restart() {
      await reaper.stop();
      reaper = await startReaper(ports, engine.commands, ignore);
    },
    /** Waits for the end, and gives each address's outcome or reason, the counts, and what an export would hold. */
    async result() {
      const isOver = async () =>
        (await readReap(database, id)).state !== 'running' && !(await store.working()).some(needsEngine);
      await vi.waitUntil(isOver, { timeout: 60_000, interval: 10 });
      const { reap, files } = await readSite(database, id);
      const contents = {};
      for (const { url, download } of files) {
        const parts = [];
        for await (const part of storedEntry(database, download).read()) parts.push(part);
        contents[url.replace(H, '')] = Buffer.concat(parts).toString();
      }
      const addresses = await readAddresses(database, id);
      const outcomes = addresses.map(({ url, outcome, reason }) => [url.replace(H, ''), reason ?? outcome]);
      return { counts: reap.counts, outcomes: Object.fromEntries(outcomes), contents };
    },
  };
}

import 'fake-indexeddb/auto';
import { createHash } from 'node:crypto';
import { IDBFactory } from 'fake-indexeddb';
import { vi } from 'vitest';
import { startService } from '../../../src/app/service/service';
import { ProblemError } from '../../../src/model/problem';
import { DEFAULT_REAP_OPTIONS } from '../../../src/model/jobs/reap';
import { countedAs } from '../../../src/model/jobs/reap-address';
import { readSite } from '../../../src/jobs/site/export/site';
import { exportOf } from '../../../src/jobs/site/export/site-export';
import { Database } from '../../../src/storage/idb/database';
import { createStorage } from '../../../src/storage/idb/storage';
import { clock as realClock } from '../../../src/hosts/browser/clock';
import { createHasher } from '../../../src/hosts/browser/worker/platform';

export const H = 'http://h.test';
export const page = (...links) => ({ body: links.map((link) => `<a href="${link}">`).join('') });
const local = (url) => url.replace(H, '');

/** Waits pass 40 times faster. Timeouts, which are the long ones, do not, so that a busy machine is no silent server. */
export const clock = {
  ...realClock,
  now: () => 40 * realClock.now(),
  date: () => performance.timeOrigin + 40 * realClock.now(),
  after: (ms, action) => realClock.after(ms < 10_000 ? ms / 40 : ms, action),
};

/**
 * The real service and store. `serve` maps a path and its request to `{ body, type, etag, status, to }`, to
 * `{ dropped: true }`, or adds `cutAt`. `prepare` may fill the empty database first.
 */
export async function startRig(serve, prepare?) {
  globalThis.indexedDB = new IDBFactory();
  await prepare?.();
  const ignore = () => undefined;
  const database = new Database(ignore);
  const store = createStorage(database);
  const requested = [];
  const stored = { login: false };

  async function request(asked) {
    const { url, range, manualRedirect, redirects = 0 } = asked;
    requested.push(local(url));
    const served = (await serve(local(url), asked)) ?? { status: 404 };
    const { body = '', type = 'text/html', etag, to, status, dropped, cutAt, retryAfter } = served;
    const { host } = new URL(url);
    if (dropped) throw new ProblemError({ kind: 'host-down', host }, true);
    if (redirects > 20) throw new ProblemError({ kind: 'bad-redirect', host });
    if (to && !manualRedirect && !asked.stopsBefore?.(new URL(to, url).href))
      return request({ ...asked, url: new URL(to, url).href, redirects: redirects + 1 });
    const isSame = etag && asked.headers?.['if-none-match'] === etag;
    const whole = Buffer.from(isSame ? '' : body);
    const { start = 0, end = Infinity } = range ?? {};
    const { length } = whole.subarray(start, end);
    const parts = [new Uint8Array(whole.subarray(start, Math.min(end, cutAt ?? end)))];
    const headers = {
      'content-type': type,
      'content-length': String(length),
      'content-range': range && `bytes ${start}-${start + length - 1}/${whole.length}`,
      location: to,
      'retry-after': retryAfter,
      etag,
    };
    return {
      url,
      status: status ?? (to ? 302 : isSame ? 304 : range ? 206 : 200),
      route: 'relay',
      showsAllHeaders: true,
      header: (name) => headers[name],
      read: async () =>
        parts.pop() ?? (start + length > cutAt ? Promise.reject(new Error('cut')) : undefined),
    };
  }

  let service;
  let id;
  async function start() {
    service = await startService({
      clock,
      storage: store,
      createHasher,
      createSend: () => request,
      news: ignore,
    });
    service.cookies.headerFor = async () => (stored.login ? 'session=1' : '');
  }
  const stop = () => service.stop();
  await start();
  const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 5 });

  async function exported(site, adjust) {
    const files = {};
    for await (const entry of exportOf(store, site, adjust).entries) {
      const parts = [];
      for await (const part of entry.read()) parts.push(part);
      files[entry.path] = Buffer.concat(parts).toString();
    }
    return files;
  }

  return {
    requested,
    stored,
    database,
    storage: store,
    until,
    stop,
    commands: () => service.commands,
    working: () => store.working(),
    reap: (of = id) => store.sites.reap(of),
    storedParts: () => database.use(async (db) => (await db.count('chunks')) + (await db.count('bodies'))),
    async begin(path, options = {}, fast = false, acceptsLoss = false) {
      const all = { ...DEFAULT_REAP_OPTIONS, sitemaps: false, ...options };
      ({ id } = await service.commands.reap({ start: H + path, options: all, fast, acceptsLoss }));
      return id;
    },
    async restart() {
      await stop();
      await start();
    },
    /** Waits for the end, and gives each address's outcome or reason, the counts, and what an export holds. */
    async result(of = id) {
      await until(async () => !['running', 'waiting'].includes((await store.sites.reap(of)).status.state));
      const site = await readSite(store, of);
      const [exact, adjusted] = [await exported(site, false), await exported(site, true)];
      const addresses = await store.sites.addresses(of);
      const reported = addresses.filter(countedAs);
      return {
        ...site.reap,
        ...site.reap.status,
        addresses,
        adjusted,
        outcomes: Object.fromEntries(
          reported.map(({ url, outcome, reason }) => [local(url), reason ?? outcome]),
        ),
        contents: Object.fromEntries(site.files.map(({ url, path }) => [local(url), exact[path]])),
      };
    },
  };
}

export const sha256 = (text) => createHash('sha256').update(text).digest('hex');

import { expect, test, type TestFile } from '../browser/support';
import { RELAY_TO_LOOPBACK } from '../browser/support/hosts';
import { storedDownloads } from '../browser/support/inspect';
import { serveKeepbytes } from '../servers/app';
import { releasedBuild } from '../servers/released';
import { aria2, inFreshBrowser } from './support/contenders';
import { cpuSecondsOf } from './support/processes';
import { interleaved, report } from './support/rounds';
import { secondsOf } from './support/timing';

const COUNT = Number(process.env.BENCH_FILES ?? 2000);

/** Only some rows are drawn at a time, and the two builds word their summaries differently. */
const untilStored = `(async () => {
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const db = await result(indexedDB.open('keepbytes'));
  const complete = () => result(db.transaction('downloads').objectStore('downloads').index('state').count('complete'));
  while ((await complete()) < ${COUNT}) await new Promise((resolve) => setTimeout(resolve, 250));
  db.close();
})()`;

test.use({ keepbytes: RELAY_TO_LOOPBACK });

test('small files: 2,000 of 20 KB, with the relay', async ({ appHost, files, nginx, own }) => {
  const all: TestFile[] = [];
  for (let index = 0; index < COUNT; index++) all.push(await files.random(`${index}.bin`, 20_000));
  const server = await nginx();
  const links = all.map((file) => server.url(file));
  const list = await files.write('links.txt', links.join('\n'));
  const by = (url: string) => () =>
    inFreshBrowser(url, async (app, { pid }) => {
      await app.fill(links);
      const before = cpuSecondsOf(pid);
      const seconds = await secondsOf(async () => {
        await app.button('Download').click();
        await app.page.evaluate(untilStored);
      });
      const cpu = cpuSecondsOf(pid) - before;
      const stored = await storedDownloads(app.page);
      expect(Object.fromEntries(stored.map(({ name, sha256 }) => [name, sha256]))).toEqual(
        Object.fromEntries(all.map(({ name, sha256 }) => [name, sha256])),
      );
      return { seconds, cpu };
    });
  const old = await own(serveKeepbytes(RELAY_TO_LOOPBACK.flags, {}, releasedBuild()));
  const { keepbytes, released, aria } = await interleaved({
    keepbytes: by(appHost.url),
    released: by(old.url),
    aria: () => aria2(['--input-file', list.path], all),
  });
  report('× aria2', aria.seconds / keepbytes.seconds);
  report('× released', released.seconds / keepbytes.seconds);
});

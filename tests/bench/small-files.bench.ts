import { expect, test, type TestFile } from '../browser/support';
import { storedDownloads } from '../browser/support/inspect';
import { aria2, inFreshBrowser } from './support/contenders';
import { interleaved, report } from './support/rounds';
import { secondsOf } from './support/timing';

const COUNT = 2000;

test('small files: 2,000 of 20 KB', async ({ appHost, files, nginx }) => {
  const all: TestFile[] = [];
  for (let index = 0; index < COUNT; index++) all.push(await files.random(`${index}.bin`, 20_000));
  const server = await nginx();
  const links = all.map((file) => server.url(file));
  const list = await files.write('links.txt', links.join('\n'));
  const { keepbytes } = await interleaved({
    keepbytes: () =>
      inFreshBrowser(appHost.url, async (app) => {
        await app.fill(links);
        // Only some rows are drawn at a time, so the summary tells when all are done.
        const done = app.page.getByText('2,000 downloads', { exact: true });
        const seconds = await secondsOf(async () => {
          await app.button('Download').click();
          await app.page.getByText('2,000 files:').waitFor();
          await done.waitFor({ timeout: 600_000 });
        });
        const stored = await storedDownloads(app.page);
        expect(Object.fromEntries(stored.map(({ name, state, sha256 }) => [name, [state, sha256]]))).toEqual(
          Object.fromEntries(all.map(({ name, sha256 }) => [name, ['complete', sha256]])),
        );
        return { seconds };
      }),
    aria2: () => aria2(['--input-file', list.path], all),
  });
  report('files a second', COUNT / keepbytes.seconds, { atLeast: 100 });
});

import { expect, sha256, test } from '../browser/support';
import { command } from '../browser/support/inspect';
import { chooseFolder } from '../browser/support/settings';
import { chunkBytes } from '../browser/support/stored';

const COUNT = 5000;

test('a group of 5,000 small files saves itself to the folder', async ({ app, nginx }) => {
  const server = await nginx({ server: 'location / { return 200 $uri; }' });
  const paths = Array.from({ length: COUNT }, (_, index) => `${index % 50}/${index}.txt`);
  await chooseFolder(app);
  const start = performance.now();
  const files = paths.map((path) => ({ url: server.url(path), path }));
  await command(app.page, 'addGroup', { id: server.url(), name: 'many', files });
  await app.row().until('saved', 40 * 60_000);
  console.log(
    `${Math.round((1000 * COUNT) / (performance.now() - start))} files a second, fetched and saved`,
  );
  expect(await app.folderHashes()).toEqual(
    Object.fromEntries(paths.map((path) => [`many/${path}`, sha256(`/${path}`)])),
  );
  await expect.poll(() => chunkBytes(app.page)).toBe(0);
});

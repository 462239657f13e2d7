import { statSync } from 'node:fs';
import path from 'node:path';
import { expect, GiB, KiB, sha256, test } from '../browser/support';
import { command } from '../browser/support/inspect';
import { copyOut, testedEntries, unzip } from '../browser/support/saved-files';

const PATIENCE = 30 * 60_000;

test('a ZIP past 4 GiB, with an entry past 4 GiB and one behind it', async ({ app, files, nginx }) => {
  const server = await nginx();
  const members = [await files.random('a-large.bin', 4 * GiB + KiB), await files.random('b-behind.bin', KiB)];
  const specs = members.map((file) => ({ url: server.url(file), path: file.name }));
  await command(app.page, 'addGroup', { id: server.url(), name: 'large', files: specs });
  await app.row().until('complete', PATIENCE);
  await app.row().press('Save as ZIP');
  await app.row().until('saved', PATIENCE);
  const zip = await copyOut(app.page, 'large.zip', path.join(files.root, 'large.zip'));
  expect(statSync(zip).size).toBeGreaterThan(4 * GiB);
  expect(testedEntries(zip)).toEqual(members.map(({ name }) => name));
  expect(sha256(unzip('-p', zip, 'b-behind.bin'))).toBe(members[1]!.sha256);
});

test('a small ZIP of more than 65,535 entries', async ({ app, files, nginx }) => {
  const server = await nginx({ server: 'location / { return 200 $uri; }' });
  // A group may hold one download under many paths, which spares the test as many transfers.
  const specs = Array.from({ length: 66_000 }, (_, index) => ({
    url: server.url(`${index % 100}.txt`),
    path: `${Math.floor(index / 100)}/${index % 100}.txt`,
  }));
  await command(app.page, 'addGroup', { id: server.url(), name: 'many', files: specs });
  await app.row().until('complete', PATIENCE);
  await app.row().press('Save as ZIP');
  await app.row().until('saved', PATIENCE);
  const zip = await copyOut(app.page, 'many.zip', path.join(files.root, 'many.zip'));
  expect(testedEntries(zip).sort()).toEqual(specs.map(({ path }) => path).sort());
  expect(unzip('-p', zip, '659/99.txt').toString()).toBe('/99.txt');
});

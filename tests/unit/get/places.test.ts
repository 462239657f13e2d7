import { execFileSync } from 'node:child_process';
import { lstatSync } from 'node:fs';
import { expect, test } from 'vitest';
import { served, target } from './rig';

test('a path of the user’s that is absolute or leads up is where the file goes', async () => {
  const { files, server } = await served();
  const link = server.url(await files.write('a.txt', 'one'));
  const { get, at, names } = target();
  const dir = at('here');
  for (const state of ['saved', 'unchanged']) {
    expect(await get(link, { dir, out: at('far/away/b.txt') })).toMatchObject([
      { state, path: at('far/away/b.txt') },
    ]);
    expect(await get(link, { dir, out: '../c.txt' })).toMatchObject([{ state, path: at('c.txt') }]);
  }
  expect(names()).toEqual(['c.txt', 'far/away/b.txt']);
});

test('a pipe or device is never replaced by the file', async () => {
  const { files, server } = await served();
  const link = server.url(await files.write('a.txt', 'one'));
  const { get, at } = target();
  execFileSync('mkfifo', [at('pipe')]);
  await expect(get(link, { out: at('pipe'), overwrite: true })).rejects.toThrow('Give the path of a file');
  expect(lstatSync(at('pipe')).isFIFO()).toBe(true);
});

test.runIf(process.platform === 'linux')('a folder that cannot be made is refused', async () => {
  const { server } = await served();
  await expect(target().get(server.url('a.txt'), { dir: '/proc/no/folder' })).rejects.toThrow(
    'The folder cannot be used',
  );
});

import { execFileSync } from 'node:child_process';
import { LECTURES, makeCourse } from '../servers/course';
import { program } from '../servers/programs';
import { framesOf } from '../servers/streams';
import { expect } from './support';
import { copyOut } from './support/saved-files';
import { test } from './support/shared-browser';

test('a course is one row, in one quality, and goes into a ZIP', async ({ app, files, nginx }) => {
  const frames = await framesOf((await makeCourse(files)).small);
  await app.add((await nginx()).url('course/'));
  await app.row().press('Videos from the linked pages');
  const picker = app.page.getByRole('dialog', { name: 'Algorithms' });
  await expect(picker.getByRole('list', { name: 'Pages without an address' })).toHaveText('03 Graphs');
  await picker.getByRole('combobox', { name: 'Quality' }).selectOption('32p');
  await app.page.screenshot({ path: test.info().outputPath('picker.png') });
  await app.button('Download 3 files').click();
  const row = app.row('Algorithms');
  await row.until('complete');
  await expect(app.rows).toHaveCount(1);
  await expect(row.item).toContainText(/3 videos\s+32p[^]*It lacks 1 video/);
  await row.press('Save as ZIP');
  await row.until('saved');
  await row.inDetails(() => app.page.screenshot({ path: test.info().outputPath('row.png') }));
  const zip = await copyOut(app.page, 'Algorithms.zip', test.info().outputPath('course.zip'));
  const unzip = (...args: string[]) => String(execFileSync(program('unzip'), args));
  expect(unzip('-Z1', zip).trim().split('\n').sort()).toEqual(LECTURES.map((name) => `Algorithms/${name}`));
  unzip(zip, '-d', files.root);
  for (const name of LECTURES)
    expect(await framesOf(`${files.root}/Algorithms/${name}`), name).toEqual(frames);
  await row.remove();
  await expect(app.rows).toHaveCount(0);
});

test('Collect with Video ticked takes playlists too', { tag: '@long' }, async ({ app, files, nginx }) => {
  await makeCourse(files);
  const { page } = app;
  await page.getByRole('tab', { name: 'Reap site' }).click();
  await page.getByRole('textbox', { name: 'Start address' }).fill((await nginx()).url('course/'));
  await page.getByRole('combobox', { name: 'Purpose' }).selectOption('collect');
  await page.getByRole('checkbox', { name: 'Video' }).check();
  await app.button('Reap').click();
  const row = app.row('Videos of');
  await expect(row.item).toContainText(/Complete\s+2 videos\s+64p/);
  await row.press('Save to folder');
  await row.until('saved');
  const names = Object.keys(await app.folderHashes()).map((path) => path.replace(/.*\//, ''));
  expect(names.sort()).toEqual(['Lecture 1 - Introduction.mp4', 'Wrap-up.mp4']);
});

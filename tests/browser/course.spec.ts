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

test(
  'a course is renamed as a whole, and Look again keeps to its folder and quality',
  { tag: '@long' },
  async ({ app, files, nginx }) => {
    await makeCourse(files);
    const { page } = app;
    await page.getByRole('tab', { name: 'Reap site' }).click();
    await page.getByRole('textbox', { name: 'Start address' }).fill((await nginx()).url('course/'));
    await app.button('Videos from the linked pages').click();
    await page.getByRole('combobox', { name: 'Quality' }).selectOption('32p');
    await app.button('Download 3 files').click();
    await app.row('Algorithms').until('complete');
    await app.row('Algorithms').button('Details').click();
    await app.button('Rename').click();
    await page.getByRole('textbox', { name: 'Save as' }).fill('Sorting');
    await page.getByRole('textbox', { name: 'In folder' }).fill('Uni');
    await app.button('Apply').click();
    await expect(app.rows.getByRole('heading')).toHaveText(['Sorting']);
    await files.write(
      'course/c.html',
      '<!doctype html><title>Graphs | Algorithms</title><video src="/cdn/1679091c/master.m3u8?v=3"></video>',
    );
    await app.button('Look again').click();
    await app.button('Download 4 files').click();
    const row = app.row('Sorting');
    await expect(row.item).toContainText(/Complete\s+4 videos\s+32p(?!,)/);
    await row.press('Save to folder');
    await row.until('saved');
    await page.screenshot({ path: test.info().outputPath('saved.png') });
    expect(Object.keys(await app.folderHashes()).sort()).toEqual(
      [...LECTURES, '03 Graphs.mp4'].sort().map((name) => `Uni/Sorting/${name}`),
    );
  },
);

test('Collect at depth 0 offers the page’s playlist', { tag: '@long' }, async ({ app, files, nginx }) => {
  await makeCourse(files);
  const { page } = app;
  await page.getByRole('tab', { name: 'Reap site' }).click();
  await page.getByRole('textbox', { name: 'Start address' }).fill((await nginx()).url('course/a.html'));
  await page.getByRole('combobox', { name: 'Purpose' }).selectOption('collect');
  await page.getByRole('spinbutton', { name: 'Depth' }).fill('0');
  await page.getByRole('checkbox', { name: 'Video' }).check();
  await app.button('Reap').click();
  await app.row().press('Pick files');
  await page.getByRole('dialog').getByRole('checkbox').last().check();
  await app.button('Download 1 file').click();
  await expect(app.row('Videos of').item).toContainText(/Complete\s+1 video\s+64p/);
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

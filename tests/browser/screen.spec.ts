import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { builtApp } from '../servers/app';
import { expect, KiB, MiB, type App } from './support';
import { command } from './support/inspect';
import { copyFinished, everyday } from './support/scene';
import { NEW_ORIGIN, test } from './support/shared-browser';

const names = (app: App) => app.rows.getByRole('heading');

test('what runs is in view above a long history, which keeps the focus and Details as it scrolls', async ({
  app,
  files,
  link,
  nginx,
}) => {
  const { page } = app;
  await page.setViewportSize({ width: 1280, height: 800 });
  const server = await nginx();
  const slow = await link(server, { totalRate: 50 * KiB });
  await app.add(server.url(await files.random('old.txt', KiB)));
  await app.row().save();
  // Three a day, so that three days' headings stand among the first eight rows, at any time of day.
  await copyFinished(app, 239, ({ finishedAt }, n) => ({
    name: `old-${n}.pdf`,
    finishedAt: finishedAt! - Math.floor(n / 3) * 86_400_000,
  }));
  const running = [await files.random('one.iso', 8 * MiB), await files.random('two.mkv', 8 * MiB)];
  await app.add(running.map((file) => slow.url(file)));
  for (const file of running) await app.row(file).until('running');
  await expect(names(app).nth(1)).toHaveText('two.mkv');
  await expect(app.rows.nth(9)).toBeInViewport({ ratio: 1 });
  await expect(app.rows.locator('progress')).toHaveCount(2);
  await page.setViewportSize({ width: 360, height: 640 });
  await expect(page.getByText('2 active, 240 done')).toBeInViewport({ ratio: 1 });
  await page.setViewportSize({ width: 1280, height: 800 });

  await app.row('one.iso').press('Details');
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await expect(app.rows.last()).toHaveAttribute('aria-posinset', '242');
  await expect(app.row('one.iso').button('Details')).toBeFocused();
  await expect(app.row('one.iso').button('Remove')).toBeInViewport();
  await page.keyboard.press('Escape');
  await page.keyboard.press('End');
  await expect(app.rows.last()).toBeFocused();
  await expect(app.rows.last()).toBeInViewport();
});

test('deep in the history, rows are selected, removed, brought back and found @long', async ({
  app,
  files,
  nginx,
}) => {
  const { page } = app;
  await page.setViewportSize({ width: 1280, height: 800 });
  await app.add((await nginx()).url(await files.random('résumé.txt', KiB)));
  await app.row().save();
  await copyFinished(app, 60, everyday);
  const place = app.rows.nth(1).locator('p', { hasText: 'Saved in “Downloads”' });
  expect(await place.evaluate((cell) => cell.scrollWidth - cell.clientWidth)).toBe(0);

  await app.rows.nth(50).getByRole('checkbox').check();
  await names(app)
    .nth(53)
    .click({ modifiers: ['Shift'] });
  await expect(page.getByText('4 selected')).toBeInViewport();
  await expect(app.button('More')).toBeInViewport();
  for (const left of [57, 56]) {
    await page.keyboard.press('Delete');
    await expect(app.rows).toHaveCount(left);
  }
  for (const back of [57, 61]) {
    await page.keyboard.press('Control+z');
    await expect(app.rows).toHaveCount(back);
  }
  await page.mouse.move(0, 0);
  await page.keyboard.press('ArrowUp');
  await expect(page.locator(':focus').getByRole('button', { name: 'Download again' })).toBeVisible();
  await page.keyboard.press('Control+a');
  await expect(page.getByText('61 selected')).toBeInViewport();
  await page.keyboard.press('Escape');
  await page.getByRole('combobox', { name: 'Sort' }).selectOption('Name');
  await expect(app.rows.first()).toBeInViewport();
  await page.getByRole('searchbox').fill('resume');
  await expect(names(app)).toHaveText(['résumé.txt']);
});

test('a phone shows a first large download whole, in its upper two thirds', async ({ app, nginx, files }) => {
  await app.page.setViewportSize({ width: 360, height: 640 });
  const file = await files.write('holiday-recordings-2026.zip', Buffer.alloc(150_000_000));
  await app.add((await nginx({ rate: 64 * KiB })).url(file));
  await app.row().untilStored(1);
  const { y, height } = (await app.row().item.boundingBox())!;
  expect(y + height).toBeLessThan((640 * 2) / 3);
  expect((await app.row().button('Pause').boundingBox())!.height).toBeGreaterThanOrEqual(44);
});

test('the keyboard moves through the list, pauses, removes, undoes and searches', async ({
  app,
  files,
  link,
  nginx,
}) => {
  const { keyboard } = app.page;
  const server = await nginx();
  const slow = await link(server, { totalRate: 50 * KiB });
  await app.add([
    slow.url(await files.random('slow.bin', 8 * MiB)),
    server.url('a.bin'),
    server.url('b.bin'),
  ]);
  await app.row('slow.bin').until('running');
  await expect(app.page.locator('[data-state=blocked]')).toHaveCount(2);
  await expect(names(app)).toHaveText(['a.bin', 'b.bin', 'slow.bin']);

  for (const key of ['ArrowDown', 'End', 'Space']) await keyboard.press(key);
  await app.row('slow.bin').until('paused');
  for (const key of ['ArrowUp', 'ArrowUp', 'Delete']) await keyboard.press(key);
  await expect(names(app)).toHaveText(['b.bin', 'slow.bin']);
  await expect(app.row('b.bin').item).toBeFocused();
  await keyboard.press('Control+z');
  await expect(app.rows).toHaveCount(3);
  await keyboard.type('/slow');
  await expect(names(app)).toHaveText(['slow.bin']);
  await app.button('Show all').click();
  await expect(app.rows).toHaveCount(3);
  expect(await app.page.evaluate(() => document.activeElement?.localName)).not.toBe('body');
});

test('a picker tells namesakes apart, and search finds pages and the files of groups', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx();
  const talks = ['Sorting', 'Graphs'];
  for (const week of [1, 2]) await files.random(`course/week-${week}/slides.pdf`, KiB);
  const links = talks.map((talk, index) => `<a href="week-${index + 1}/slides.pdf">${talk}</a>`);
  await files.write('course/plan.html', `<title>Algorithms</title>${links.join()}`);
  await app.add(server.url('course/plan.html'));
  await app.row('plan.html').press('Pick files');
  const boxes = app.page.getByRole('checkbox', { name: 'slides.pdf' });
  await expect(boxes.last()).toHaveAccessibleDescription('Graphs · week-2');
  await app.button('Download 2 files').click();
  await expect(app.row('week-1').item).toContainText('Algorithms');

  const inside = await files.random('weights/tokenizer.json', KiB);
  const listed = [{ url: server.url(inside), path: inside.name }];
  await command(app.page, 'addGroup', { id: server.url('model'), name: 'model', files: listed });
  await app.row('model').until('complete');
  await app.page.getByRole('searchbox').fill('TOKENIZER');
  await expect(names(app)).toHaveText(['model']);
  await app.page.getByRole('searchbox').fill('algorithms');
  await expect(names(app)).toHaveText([/week-\d - slides.pdf/, /week-\d - slides.pdf/]);
  await app.button('Show all').click();
  await app.page.getByRole('navigation').getByRole('button', { name: 'Folders and sites' }).click();
  await expect(names(app)).toHaveText(['model']);
});

test.describe('on a first visit', () => {
  test.use(NEW_ORIGIN);

  test('the first load is under 100 KB of compressed script', async ({ app }) => {
    await app.page.getByText('never start from zero').waitFor();
    const scripts = await app.page.evaluate(() =>
      performance.getEntriesByType('resource').map(({ name }) => new URL(name).pathname),
    );
    const sizes = scripts
      .filter((name) => name.endsWith('.js'))
      .map((name) => gzipSync(readFileSync(path.join(builtApp(), name))).length);
    const total = sizes.reduce((sum, size) => sum + size, 0);
    console.log(`${sizes.length} scripts, ${(total / 1000).toFixed(1)} KB with gzip`);
    expect(sizes).not.toEqual([]);
    expect(total).toBeLessThan(100_000);
  });
});

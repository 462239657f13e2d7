import { expect, KiB, MiB } from '../browser/support';
import { untilOnDisk } from '../browser/support/download-folder';
import { startMembersSite } from '../servers/members-site';
import { test } from './support';

test.use({ withExtension: true });

const link = (href: string) => `<a href="${href}">Get it</a>`;

test('the extension takes over a download behind a login, and leaves what it cannot repeat', async ({
  firefox,
  own,
}) => {
  const site = await own(startMembersSite());
  const file = site.file('disk.img', 24 * MiB);
  const expected = { 'disk.img': file } as Record<string, typeof file>;
  site.rate = 512 * KiB;
  await firefox.visit(`${site.origin}/login`);
  await firefox.click(link('/moved/disk.img'));
  await expect.poll(() => site.requests.filter(({ headers }) => headers.range).length).toBeGreaterThan(5);
  await expect.poll(() => file.sent).toBeGreaterThan(8 * MiB);
  // The browser's own download would fail here, as it does not try again by itself.
  site.cut();
  site.rate = 8 * MiB;
  await untilOnDisk(firefox.downloads, expected);

  const starts = {
    'once.bin': link('/once/once.bin'),
    'no-ranges.bin': link('/no-ranges/no-ranges.bin'),
    'changing.bin': link('/changing/changing.bin'),
    'form.bin': '<form method="post" action="/form/form.bin"><button>Send</button></form>',
    'blob.bin': `<button onclick="fetch('/files/blob.bin').then((reply) => reply.blob()).then((blob) =>
      Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(blob), download: 'blob.bin' }).click())">Get</button>`,
  };
  for (const [name, html] of Object.entries(starts)) {
    expected[name] = site.file(name);
    await firefox.click(html);
    await untilOnDisk(firefox.downloads, expected);
    expect(expected[name].sent).toBeLessThan(13 * MiB + (name === 'no-ranges.bin' ? 12 * MiB : 0));
  }
});

test('the extension goes on with no click after the browser is killed @long', async ({ firefox, own }) => {
  const site = await own(startMembersSite());
  const file = site.file('disk.img', 48 * MiB);
  site.rate = 512 * KiB;
  await firefox.visit(site.origin);
  await firefox.click(link('/open/disk.img'));
  await expect.poll(() => file.sent, { timeout: 60_000 }).toBeGreaterThan(28 * MiB);
  await firefox.kill();
  const before = file.sent;
  site.rate = 4 * MiB;
  await firefox.start();
  await untilOnDisk(firefox.downloads, { 'disk.img': file });
  expect(file.sent - before).toBeLessThan(40 * MiB);
});

import { seededBytes } from '../servers/files';
import { redirect, startScripted } from '../servers/scripted';
import { expect, MiB } from './support';
import { test } from './support/extension';

const WIKI = `<a href="note">Note</a> <a href="moved.bin">File</a> <a href="logout">Leave</a>
  <a href="drop?id=1" rel="nofollow" onclick="return confirm('Sure?')">×</a>`;

test('a reap has the browser’s login only when that is ticked, and follows no action', async ({
  extended,
  own,
}) => {
  const large = seededBytes(2 * MiB);
  const seen: { path: string; isSignedIn: boolean }[] = [];
  const site = await own(
    startScripted(({ headers: { cookie = '' } }, response, { pathname: path }) => {
      const page = (html: string, headers = {}) =>
        response.writeHead(200, { 'content-type': 'text/html', ...headers }).end(html);
      if (path === '/enter') return page('Hello', { 'set-cookie': 'user=me; Path=/' });
      if (path !== '/favicon.ico') seen.push({ path, isSignedIn: cookie.includes('user=me') });
      if (path === '/wiki/') return page(WIKI, { 'set-cookie': 'visit=1; Path=/' });
      if (path === '/wiki/note' && cookie.includes('visit=1')) return page('A note');
      if (path === '/wiki/moved.bin') return redirect(response, '/wiki/large.bin');
      if (path === '/wiki/large.bin')
        return response.writeHead(200, { 'content-length': large.length }).end(large);
      return response.writeHead(404).end();
    }),
  );
  await extended.open(`${site.origin}/enter`);
  const app = await extended.openApp(`?reap=${site.origin}/wiki/`);
  const tick = app.page.getByRole('checkbox', { name: 'Use this browser’s login' });
  const paths = () => [...new Set(seen.map(({ path }) => path))].sort();
  const READ = ['/robots.txt', '/sitemap.xml', '/wiki/', '/wiki/large.bin', '/wiki/moved.bin', '/wiki/note'];

  await app.button('Reap').click();
  await app.row().until('complete');
  await expect(app.row().item).toContainText(/3 fetched\s*2 skipped/);
  expect([paths(), seen.filter(({ isSignedIn }) => isSignedIn)]).toEqual([READ, []]);

  await app.row().press('Remove');
  await app.page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click();
  await expect(app.row().item).toHaveCount(0);
  seen.length = 0;
  await app.page.getByRole('textbox', { name: 'Start address' }).fill(`${site.origin}/wiki/`);
  await tick.check();
  await app.button('Reap').click();
  await app.row().until('complete');
  expect([paths(), seen.filter(({ isSignedIn }) => !isSignedIn)]).toEqual([READ, []]);
  await expect(tick).not.toBeChecked();
  await app.row().press('Details');
  await expect(app.row().item).toContainText(/looks like an action.* 2/);
});

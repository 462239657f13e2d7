import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { builtExtension } from '../servers/app';
import { startMembersSite } from '../servers/members-site';
import { ROOT } from '../servers/programs';
import { redirect, sendBytes, startScripted } from '../servers/scripted';
import { expect, KiB, MiB, seededBytes, sha256 } from './support';
import { clickLink, test } from './support/extension';
import { command, storedDownloads } from './support/inspect';

test('gives cookies and private hosts only to the user’s own links', async ({ extended, own, site }) => {
  const other = await own(startMembersSite('127.0.0.2'));
  const bytes = seededBytes(3000 * KiB);
  const mirrored = { sha256: sha256(bytes) };
  const lister = await own(
    startScripted((request, response, { pathname }) => {
      if (['/away.bin', '/quiet.bin'].includes(pathname))
        return redirect(response, `${other.origin}/open${pathname}`);
      if (pathname !== '/mirrored.bin') return response.writeHead(404).end();
      response.setHeader('link', `<${other.origin}/open/mirrored.bin>; rel=duplicate`);
      sendBytes(request, response, bytes);
    }),
  );
  const [near, far, away] = [
    site.file('near.zip', KiB),
    other.file('far.zip', KiB),
    other.file('away.bin', KiB),
  ];
  const fromExtension = (name: string) => other.requests.filter((request) => request.path.endsWith(name));
  await extended.open(`${other.origin}/login`);
  site.html = `<script>document.write('<a href="/files/ne' + 'ar.zip">Near</a> <a href="${other.origin}/open/far.zip">Far</a>')</script>`;
  const page = await extended.open(`${site.origin}/login`);
  let app = await extended.openApp();

  await test.step('a page names a private host', async () => {
    const [tab] = await app.page.evaluate((url) => chrome.tabs.query({ url }), page.url());
    app = await extended.openApp(`?pick=${tab!.id}`);
    const picker = app.page.getByRole('dialog');
    for (const box of await picker.getByRole('checkbox').all()) await box.check();
    await picker.getByRole('button', { name: /^Download/ }).click();
    await extended.untilOnDisk({ 'Members/near.zip': near });
    await app.row('far.zip').until('blocked');
    await expect(app.row('far.zip').item).toContainText('on this computer or your own network');
    expect(fromExtension('far.zip')).toEqual([]);
  });

  await test.step('a reply names it as a mirror, and the user’s own link redirects to it', async () => {
    await app.add([`${lister.origin}/mirrored.bin`, `${lister.origin}/away.bin`]);
    await extended.untilOnDisk({ 'Members/near.zip': near, 'mirrored.bin': mirrored, 'away.bin': away });
    const { sources } = (await storedDownloads(app.page)).find(({ name }) => name === 'mirrored.bin')!;
    expect(sources[1]).toMatchObject({ suppliedBy: `${lister.origin}/mirrored.bin` });
    expect(fromExtension('mirrored.bin')).toEqual([]);
    expect(fromExtension('away.bin')[0]!.headers.cookie).toContain('session=');
  });

  await test.step('a host rule lets it be reached, without cookies, and touches no page’s request', async () => {
    const hostRules = [
      { host: other.host, headers: { 'user-agent': 'Ruled', referer: 'http://ruled.test/' } },
    ];
    await command(app.page, 'changeSettings', { changes: { hostRules } });
    await app.row('far.zip').press('Resume');
    await expect.poll(() => extended.hashes()['Members/far.zip']).toBe(far.sha256);
    for (const { headers } of fromExtension('far.zip')) {
      expect(headers['user-agent']).toBe('Ruled');
      expect(headers.cookie).toBeUndefined();
    }
    await page.evaluate((url) => fetch(url, { mode: 'no-cors' }), `${other.origin}/open/far.zip`);
    expect(other.requests.at(-1)!.headers).toMatchObject({
      'user-agent': /Chrome/,
      referer: `${site.origin}/`,
    });
  });

  await test.step('a click from another site gets no SameSite=Strict cookie', async () => {
    await command(app.page, 'changeSettings', { changes: { hostRules: [] } });
    other.rate = 4 * MiB;
    const large = other.file('large.bin');
    await page.bringToFront();
    await clickLink(page, `${other.origin}/open/large.bin`);
    await app.row('large.bin').until('saved');
    expect(extended.hashes()['large.bin']).toBe(large.sha256);
    expect(new Set(fromExtension('large.bin').map(({ headers }) => headers.cookie))).toEqual(
      new Set(['session=s3cret']),
    );
  });

  await test.step('nor does one that sends no referrer, by way of a redirect', async () => {
    const quiet = other.file('quiet.bin');
    await page.setContent(`<a rel="noreferrer" href="${lister.origin}/quiet.bin">Get it</a>`);
    await page.getByRole('link').click({ noWaitAfter: true });
    await app.row('quiet.bin').until('saved');
    expect(extended.hashes()['quiet.bin']).toBe(quiet.sha256);
    for (const { headers } of fromExtension('quiet.bin')) {
      expect(headers.cookie).toBe('session=s3cret');
      expect(headers.referer).toBeUndefined();
    }
  });

  await test.step('what a page loads in a frame gets no cookies of another site', async () => {
    const framed = other.file('framed.bin');
    await page.setContent(`<iframe src="${other.origin}/open/framed.bin"></iframe>`, { waitUntil: 'commit' });
    await expect.poll(() => extended.hashes()['framed.bin']).toBe(framed.sha256);
    expect(fromExtension('framed.bin').map(({ headers }) => headers.cookie)).toEqual([undefined]);
  });

  await test.step('no page can reach the extension', async () => {
    expect(await page.evaluate(() => typeof chrome.runtime)).toBe('undefined');
    await expect(page.evaluate((url) => fetch(url), `${extended.origin}/index.html`)).rejects.toThrow();
  });
});

test('the stores’ packages hold each browser’s own manifest, and pass web-ext lint', ({ files }) => {
  const run = (...args: string[]) =>
    execFileSync('npx', args, {
      cwd: ROOT,
      encoding: 'utf8',
      env: { ...process.env, NO_UPDATE_NOTIFIER: '1' },
    });
  run('tsx', 'scripts/pack-extension.ts', builtExtension(), files.root);
  const manifestOf = (browser: string) =>
    JSON.parse(
      execFileSync('unzip', ['-p', path.join(files.root, `keepbytes-${browser}.zip`), 'manifest.json'], {
        encoding: 'utf8',
      }),
    );
  expect(manifestOf('chromium').background).toEqual({ service_worker: 'background.js' });
  expect(manifestOf('firefox').background).toEqual({ scripts: ['background.js'] });
  expect(manifestOf('firefox').permissions).not.toContain('offscreen');
  expect(
    JSON.parse(run('web-ext', 'lint', '--no-config-discovery', '-o', 'json', '-s', builtExtension())).errors,
  ).toEqual([]);

  const guide = readFileSync(path.join(ROOT, 'docs/reference/extension.md'), 'utf8');
  for (const permission of manifestOf('chromium').permissions) expect(guide).toContain(`\`${permission}\``);
});

import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { hashesOf, startHub } from '../servers/hugging-face';
import { sendBytes, startScripted } from '../servers/scripted';
import { expect, type App } from './support';
import { picker, RELAY_TO_LOOPBACK, setEndpoints } from './support/hosts';
import { ignoreCase } from './support/pickers';
import { putInFolder } from './support/saved-files';
import { test } from './support/shared-browser';
import { chunkBytes } from './support/stored';

test.use({ keepbytes: RELAY_TO_LOOPBACK });

const untilItHolds = (app: App, files: Record<string, string>) =>
  expect.poll(() => app.folderHashes().catch(() => ({}))).toEqual(hashesOf(files));

test('a listing that is added again loses nothing that could not be read, and says what changed', async ({
  app,
  files,
  nginx,
}) => {
  const tree = {
    'a.txt': 'a',
    'closed/b.txt': 'b',
    'guarded/c.txt': 'c',
    'paged/d.txt': 'd',
    'old/in/e.txt': 'e',
    'old.txt': 'f',
  };
  for (const [name, text] of Object.entries(tree)) await files.write(`pub/${name}`, text);
  const server = await nginx({ server: 'autoindex on;' });
  const { dialog, start, toFolder } = picker(app);
  await app.add(server.url('pub/'));
  await toFolder('pub');
  await app.add(server.url('pub/'));
  await expect(dialog).toContainText('Nothing has changed');
  await app.button('Cancel').click();

  await files.write('pub/a.txt', 'longer');
  await files.write('pub/paged/index.html', '<title>Welcome</title><p>Hello');
  for (const name of ['old', 'old.txt']) rmSync(path.join(files.root, 'pub', name), { recursive: true });
  await putInFolder(app.page, 'old.txt', 'my notes');
  await server.restart({
    server: `autoindex on; location /pub/closed/ { return 403; }
      location /pub/guarded/ { default_type text/html; return 200 '<title>Just a moment</title>'; }`,
  });
  await app.add(server.url('pub/'));
  for (const words of ['1 changed: a.txt', '2 gone: ', '3 could not be listed'])
    await expect(dialog).toContainText(words);
  await start();
  const kept = Object.fromEntries(Object.entries(tree).filter(([name]) => !name.startsWith('old/')));
  await untilItHolds(app, { ...kept, 'a.txt': 'longer', 'old.txt': 'my notes' });
  await expect(app.row('pub').item).toContainText('It also holds old.txt.');
  await expect(
    app.page.evaluate(async () => void (await (await showDirectoryPicker()).getDirectoryHandle('old'))),
  ).rejects.toThrow('could not be found');
});

test('an update deletes what it dropped with no row on screen, and after a tab was closed first', async ({
  app,
  files,
  nginx,
}) => {
  for (const name of ['a', 'b', 'c', 'd']) await files.write(`pub/${name}.txt`, name);
  const server = await nginx({ server: 'autoindex on;' });
  const { dialog, start, toFolder } = picker(app);
  const drop = async (name: string): Promise<void> => {
    rmSync(path.join(files.root, 'pub', name));
    await app.add(server.url('pub/'));
    await expect(dialog).toContainText(`1 gone: ${name}`);
  };
  await app.add(server.url('pub/'));
  await toFolder('pub');

  // A search, which a list of two rows offers, hides the row while the update waits to be saved.
  await files.write('other.bin', 'other');
  await app.add(server.url('other.bin'));
  await files.write('pub/e.txt', 'e');
  await drop('d.txt');
  await app.page.evaluate(
    () =>
      void navigator.locks.request(
        'keepbytes-auto-save',
        () => new Promise((release) => addEventListener('go on', release)),
      ),
  );
  await start();
  await expect(app.row('pub').item).toHaveAttribute('data-state', 'saving');
  await app.page.getByRole('searchbox', { name: 'Search' }).fill('nothing of this name');
  await expect(app.row('pub').item).toBeHidden();
  await untilItHolds(app, { 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c', 'd.txt': 'd' });
  await app.page.evaluate(() => dispatchEvent(new Event('go on')));
  await untilItHolds(app, { 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c', 'e.txt': 'e' });

  await drop('c.txt');
  const deleting = app.page.evaluate(
    () =>
      new Promise<void>((begun) => {
        FileSystemDirectoryHandle.prototype.removeEntry = () => new Promise(() => begun());
      }),
  );
  await start();
  await deleting;
  await app.page.reload();
  await untilItHolds(app, { 'a.txt': 'a', 'b.txt': 'b', 'e.txt': 'e' });
});

test('unsaved files outlast a folder that the index hides, and an update that drops most asks', async ({
  app,
  own,
}) => {
  let [listed, refuses] = [['a.txt', 'b.txt', 'c.txt', 'd.txt', 'in/'], false];
  const index = (names: string[]) =>
    `<title>Index of /</title>${names.map((name) => `<a href="${name}">${name}</a>`).join(' ')}`;
  const { origin } = await own(
    startScripted(
      (request, response, { pathname }) => {
        if (refuses && pathname.includes('/in/')) return response.writeHead(403).end();
        if (!pathname.endsWith('/')) return sendBytes(request, response, '12345');
        return response
          .writeHead(200, { 'content-type': 'text/html' })
          .end(index(pathname === '/pub/' ? listed : ['e.txt']));
      },
      { cors: true },
    ),
  );
  const { dialog, start } = picker(app);
  await app.add(`${origin}/pub/`);
  await start();
  await app.row('pub').until('complete');
  [listed, refuses] = [['a.txt'], true];
  await app.add(`${origin}/pub/`);
  await expect(dialog).toContainText('1 could not be listed, and will be left alone: in/e.txt');
  await start();
  await expect(app.page.getByRole('alertdialog')).toContainText('Drop 3 of 5 files?');
  await app.confirm('Cancel');
  expect(await chunkBytes(app.page)).toBe(25);
  await start();
  await app.confirm('Drop them');
  await expect(app.row('pub').item).toContainText('2 files');
  await expect.poll(() => chunkBytes(app.page)).toBe(10);
});

test('a notice in place of a saved file replaces it only on the user’s word, though its row is gone', async ({
  app,
  own,
}) => {
  const table = '1,2\n'.repeat(2000);
  let body = table;
  const { origin } = await own(
    startScripted(
      (_, response, { pathname }) =>
        pathname === '/pub/'
          ? response
              .writeHead(200, { 'content-type': 'text/html' })
              .end('<title>Index of /pub/</title><a href="a.csv">a.csv</a>')
          : response
              .writeHead(pathname.endsWith('a.csv') ? 200 : 404, { 'content-type': 'text/plain' })
              .end(body),
      { cors: true },
    ),
  );
  const { start, toFolder } = picker(app);
  await app.add(`${origin}/pub/`);
  await toFolder('pub');
  await app.row('pub').press('Remove');
  await expect(app.rows).toHaveCount(0);
  body = 'Back soon';
  await app.add(`${origin}/pub/`);
  await start();
  await app.row('pub').button('Show why').click();
  await expect(app.page.getByText('sent this text in place of the file').first()).toBeVisible();
  await untilItHolds(app, { 'a.csv': table });
});

test('what was declined stays unticked, and a second folder is not blamed on the first', async ({
  app,
  own,
}) => {
  const repo = { 'config.json': '{}', 'model.safetensors': 'safe', 'pytorch_model.bin': 'pickle' };
  const hub = await own(startHub(repo));
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  const { dialog, box, toFolder } = picker(app);
  await app.add('hf://acme/tiny');
  await dialog.getByRole('radio', { name: /Safetensors/ }).check();
  await toFolder('tiny');
  hub.commit({ ...repo, 'notes.txt': 'new' });
  await app.add('hf://acme/tiny');
  await expect(dialog).toContainText('1 new: notes.txt');
  await expect(box('notes.txt')).toBeChecked();
  await expect(box('pytorch_model.bin')).not.toBeChecked();
  await app.button('Cancel').click();

  // The last has the same name as the first.
  for (const path of [['second'], ['second', 'folder']]) {
    await app.page.evaluate((names) => {
      window.showDirectoryPicker = async () => {
        let folder = await navigator.storage.getDirectory();
        for (const name of names) folder = await folder.getDirectoryHandle(name, { create: true });
        return folder;
      };
    }, path);
    await app.row('tiny').press('Save to folder');
    await expect(app.row('tiny').item).toContainText(
      `Saved in “folder”. To have all of it in “${path.at(-1)}”, which lacks 2 files`,
    );
    await expect(app.row('tiny').item).not.toContainText('does not match');
  }
});

test('on a disk that ignores case, a name that changes only in case keeps its file', async ({ app, own }) => {
  await app.page.addInitScript(ignoreCase);
  await app.page.reload();
  const others = { a: '1', b: '2', c: '3' };
  const hub = await own(startHub({ ...others, 'README.md': 'same', 'Docs/Guide.txt': 'one' }));
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  await app.add('hf://acme/tiny');
  await picker(app).toFolder('tiny');
  hub.commit({ ...others, 'readme.md': 'same', 'docs/guide.txt': 'two' });
  await app.add('hf://acme/tiny');
  await picker(app).start();
  const expected = { ...others, 'README.md': 'same', 'Docs/Guide.txt': 'two' };
  await untilItHolds(app, expected);
  await app.row('tiny').until('saved');
  await expect(app.row('tiny').item).not.toContainText('does not match');
  expect(await app.folderHashes()).toEqual(hashesOf(expected));
});

const INDEXES = {
  iis: [
    '<title>host - /pub/</title><pre><A HREF="/">[To Parent Directory]</A><br> &lt;dir&gt; <A HREF="/pub/2025/">2025</A><br> 5 <A HREF="/pub/a.txt">a.txt</A></pre>',
    '<title>host - /pub/2025/</title><A HREF="/pub/">[To Parent Directory]</A><A HREF="/pub/2025/b.txt">b.txt</A>',
  ],
  slashless: [
    '<title>Index of /pub/</title><a href="2025">2025</a> <a href="a.txt">a.txt</a>',
    '<title>Index of /pub/2025/</title><a href="..">..</a>/ <a href="b.txt">b.txt</a>',
  ],
  query: [
    '<title>Index of /pub/</title><a href="?sort=name">name</a> <a href="?dir=2025">2025</a> <a href="a.txt">a.txt</a>',
    '<title>Index of /pub/2025</title><a href="?dir=">..</a> <a href="?dir=2025">2025</a> <a href="2025/b.txt">b.txt</a>',
  ],
} as const;

for (const source of ['written here', 'shared'])
  test(`folders are found in IIS’s index, without a slash, and behind a query: ${source}`, async ({
    app,
    own,
  }) => {
    const shared = '../shared/listings';
    test.skip(source === 'shared' && !existsSync(shared), 'The sample listings are absent');
    for (const [kind, [written, below]] of Object.entries(INDEXES)) {
      const top = source === 'shared' ? readFileSync(`${shared}/${kind}.html`) : written;
      const { origin } = await own(
        startScripted(
          (request, response, { pathname, search }) => {
            if (pathname.endsWith('.txt')) return sendBytes(request, response, pathname);
            if (pathname === '/pub/2025') return response.writeHead(301, { location: '/pub/2025/' }).end();
            return response
              .writeHead(200, { 'content-type': 'text/html' })
              .end(pathname + search === '/pub/' ? top : below);
          },
          { cors: true },
        ),
      );
      await app.add(`${origin}/pub/`);
      await expect(picker(app).dialog, kind).toContainText('2 of 2 files');
      await expect(picker(app).dialog).not.toContainText('left out');
      for (const name of ['a.txt', '2025/b.txt']) await expect(picker(app).box(name)).toBeChecked();
      await app.button('Cancel').click();
    }
  });

test('Pause holds only its own row, where two rows share a file', async ({ app, own }) => {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const { origin } = await own(
    startScripted(
      async (request, response, { pathname }) => {
        if (pathname === '/pub/')
          return response
            .writeHead(200, { 'content-type': 'text/html' })
            .end('<title>Index of /pub/</title><a href="a.bin">a.bin</a>');
        await released;
        return sendBytes(request, response, '12345');
      },
      { cors: true },
    ),
  );
  await app.add(`${origin}/pub/a.bin`);
  await app.add(`${origin}/pub/`);
  await picker(app).start();
  const [lone, group] = [app.row('a.bin'), app.row('pub')];
  await group.press('Pause');
  await group.until('paused');
  await lone.press('Pause');
  await lone.until('paused');
  await group.press('Resume');
  await expect(group.item.getByRole('button', { name: 'Pause' })).toBeVisible();
  await lone.until('paused');
  release();
  await lone.until('complete');
});

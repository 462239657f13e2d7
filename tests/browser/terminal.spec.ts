import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { honest, page } from '../servers/faults-behaviour';
import { startFaultServer } from '../servers/faults-server';
import { hashesOf, startHub } from '../servers/hugging-face';
import { TOOLS } from '../servers/programs';
import { redirect, sendBytes, startScripted } from '../servers/scripted';
import { expect, KiB, MiB, seededBytes, sha256 } from './support';
import { SmallDisk } from './support/small-disk';
import { test } from './support/terminal';

const basic = (login: string) => `Basic ${btoa(login)}`;
const BYTES = seededBytes(40 * KiB);

test('get saves a list, names each failure’s flag, and leaves the rest alone on a second run', async ({
  terminal,
  files,
  nginx,
}) => {
  const [one, two] = [await files.random('one.bin', 300 * KiB), await files.random('two.bin', KiB)];
  const server = await nginx({ cors: 'none' });
  const missing = server.url(one).replace('one', 'missing');
  terminal.write('two.bin', 'mine');
  const input = `\ufeffurl,sha256\r\n${server.url(one)},${one.sha256}\r\n`;
  const args = ['get', '-i', '-', server.url(two), `${missing}?token=hunter2hunter2`];

  const first = await terminal.run([...args, '--json'], { input });
  expect(first.code).toBe(1);
  const lineOf = (name: string) => first.json().find(({ link }) => link.includes(name));
  expect(lineOf('one')).toMatchObject({
    link: server.url(one),
    path: path.join(terminal.cwd, 'one.bin'),
    state: 'saved',
    proof: 'verified',
    size: one.size,
    cause: null,
  });
  expect(lineOf('two')).toMatchObject({ state: 'failed', next: expect.stringContaining('--overwrite') });
  expect(lineOf('missing')).toMatchObject({
    state: 'failed',
    proof: null,
    cause: expect.stringContaining('404'),
  });
  expect(first.stdout + first.stderr).not.toContain('hunter2');
  expect(terminal.read('two.bin')).toBe('mine');

  const second = await terminal.run([...args.slice(0, -1), '--overwrite'], { input });
  expect(second).toMatchObject({ code: 0, stderr: expect.stringMatching(/\n1 saved, 1 unchanged.\n$/) });
  expect(second.stdout.trim().split('\n').sort()).toEqual([
    `saved\tconsistent\t${two.size}\ttwo.bin`,
    `unchanged\tverified\t${one.size}\tone.bin`,
  ]);
  expect(terminal.hashes()).toEqual({ 'one.bin': one.sha256, 'two.bin': two.sha256 });
});

test('a wrong call exits with 2, names its cause and repeats no secret', async ({ terminal, own }) => {
  const server = await own(startScripted((request, response) => sendBytes(request, response, BYTES)));
  const link = `${server.origin}/a.bin`;
  terminal.write('cookies.json', '[{"name":"sid","value":"hunter2"}]');
  const calls: [string[], string][] = [
    [['get'], 'Give a link'],
    [['gte', link], 'get and reap'],
    [['get', link, '-x', '0'], 'whole number'],
    [['get', link, '--password=hunter2'], "unknown option '--password'"],
    [['get', link, '-H', 'Bearer hunter2'], 'Name: value'],
    [['get', link, '--checksum', 'abc'], 'checksum'],
    [['get', '-i', 'absent.txt'], 'absent.txt cannot be read: no such file'],
    [['get', link, '-b', 'cookies.json'], 'not a Netscape cookie file'],
    [['get', link, '--hf-cache'], 'only repositories'],
    [['reap', link, link], 'too many arguments'],
  ];
  for (const [args, cause] of calls) {
    const { code, stdout, stderr } = await terminal.run(args);
    expect
      .soft({ code, stdout, stderr }, args.join(' '))
      .toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
    expect.soft(stderr).not.toContain('hunter2');
  }
  expect(server.requests).toEqual([]);
});

test('Ctrl+C exits with 130, and the same command goes on', async ({ terminal, own }) => {
  const file = seededBytes(8 * MiB);
  const server = await own(startFaultServer(honest(file), { bytesPerSecond: 2 * MiB }));
  const args = ['get', '-x', '1', `${server.origin}/disk.bin`];
  const running = terminal.start(args);
  await expect.poll(server.sent, { intervals: [50] }).toBeGreaterThan(2 * MiB);
  expect(await running.kill('SIGINT')).toMatchObject({
    code: 130,
    stderr: expect.stringContaining('Interrupted'),
  });
  expect(existsSync(path.join(terminal.cwd, 'disk.bin'))).toBe(false);
  const before = server.sent();
  server.bytesPerSecond = 64 * MiB;
  expect((await terminal.run(args)).code).toBe(0);
  expect(terminal.hashes()).toEqual({ 'disk.bin': sha256(file) });
  expect(server.sent() - before).toBeLessThan(7 * MiB);
});

test('a terminal gets bars and a table, colour unless NO_COLOR, and no control code from a list', async ({
  terminal,
  own,
}) => {
  const server = await own(startFaultServer(honest(seededBytes(4 * MiB)), { bytesPerSecond: 2 * MiB }));
  terminal.write('links.txt', `${server.origin}/disk.bin\nhttp://[\u009b2J\u001b]0;title\u009c\n`);
  const args = ['get', '-x', '1', '-i', 'links.txt'];
  const { code, stdout } = await terminal.run(args, { tty: true, env: { TERM: 'xterm-256color' } });
  expect(code).toBe(1);
  const shown = stripVTControlCharacters(stdout);
  expect(shown).toMatch(/disk\.bin +█+░+ +\d+% +4\.19 MB +[\d.]+ [kM]B\/s +0:0\d +0:\d\d left/);
  expect(shown).toMatch(/Failed .*\r\nCause .*not a link.*\r\nNext .*\r\n\r\n1 saved, 1 failed/);
  expect(stdout).toContain('\u001b[31m');
  for (const code of ['\u009b', '\u001b]', '\u009c']) expect(stdout).not.toContain(code);
  const plain = await terminal.run(args, { tty: true, env: { TERM: 'xterm-256color', NO_COLOR: '1' } });
  expect(plain.stdout).toContain('1 unchanged');
  expect(plain.stdout).not.toMatch(/\[\d+m/);
});

test('.netrc and a cookie file reach the hosts that they are for, and no other', async ({
  terminal,
  own,
}) => {
  const other = await own(
    startScripted((request, response) => sendBytes(request, response, BYTES), { host: '127.0.0.3' }),
  );
  const guarded = (login: string, host: string) =>
    startScripted(
      (request, response, { pathname }) => {
        if (request.headers.authorization !== basic(login))
          return response.writeHead(401, { 'www-authenticate': 'Basic realm="files"' }).end();
        return pathname === '/away.bin'
          ? redirect(response, `${other.origin}/away.bin`)
          : sendBytes(request, response, BYTES);
      },
      { host },
    );
  const [named, unnamed] = [
    await own(guarded('ann:two words', '127.0.0.1')),
    await own(guarded('guest:any', '127.0.0.2')),
  ];
  terminal.write(
    '../.netrc',
    'machine 127.0.0.1\r\n login ann\r\n password "two words"\r\ndefault login guest password any\r\n',
  );
  terminal.write(
    '../cookies.txt',
    '# Netscape HTTP Cookie File\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tabc\n',
  );
  const args = ['get', '-b', '../cookies.txt', `${named.origin}/a.bin`, `${unnamed.origin}/away.bin`];

  const refused = await terminal.run(args);
  expect(refused.stdout).toContain('add --allow-host 127.0.0.3');
  expect(other.requests).toEqual([]);
  expect((await terminal.run([...args, '--allow-host', '127.0.0.3'])).code).toBe(0);
  expect(terminal.hashes()).toEqual({ 'a.bin': sha256(BYTES), 'away.bin': sha256(BYTES) });
  expect(named.requests.at(-1)!.headers.cookie).toBe('sid=abc');
  expect(other.requests.flatMap(({ headers }) => headers.authorization ?? headers.cookie ?? [])).toEqual([]);
});

test('huggingface_hub finds offline what --hf-cache fetched, also after a new commit', async ({
  terminal,
  own,
}) => {
  const python = path.join(TOOLS, 'huggingface/bin/python');
  test.skip(!existsSync(python), 'huggingface_hub is not installed');
  const first = {
    'config.json': '{"v":1}',
    'copy.json': '{"v":1}',
    'onnx/model one.onnx': BYTES,
    '.gitattributes': '*',
  };
  const hub = await own(startHub(first, { token: 'hf_secret' }));
  const env = { HF_ENDPOINT: `${hub.origin}/`, HF_TOKEN: 'hf_secret\n' };
  const get = (...args: string[]) =>
    terminal.run(['get', '--hf-cache', '--json', '--allow-host', hub.cdn.host, ...args], { env });

  const gated = await terminal.run(['get', '--hf-cache', 'hf://acme/tiny'], {
    env: { ...env, HF_TOKEN: '' },
  });
  expect(gated).toMatchObject({ code: 1, stdout: expect.stringContaining('set HF_TOKEN') });
  const all = await get('hf://acme/tiny', 'hf://datasets/acme/words/onnx/model%20one.onnx');
  expect(all.json().map(({ proof }) => proof)).toEqual(Array(5).fill('verified'));
  const second = { ...first, 'config.json': '{"v":2}' };
  const commit = hub.commit(second);
  hub.takeFetched();
  expect((await get('hf://acme/tiny')).code).toBe(0);
  expect(hub.takeFetched()).toEqual(['config.json']);
  expect(hub.cdn.requests.flatMap(({ headers }) => headers.authorization ?? [])).toEqual([]);

  const script = `
import hashlib, json, pathlib
from huggingface_hub import hf_hub_download, scan_cache_dir, snapshot_download
hash = lambda file: hashlib.sha256(pathlib.Path(file).read_bytes()).hexdigest()
root = pathlib.Path(snapshot_download('acme/tiny'))
print(json.dumps({
  'commit': root.name,
  'files': {str(file.relative_to(root)): hash(file) for file in root.rglob('*') if file.is_file()},
  'one': hash(hf_hub_download('acme/words', 'onnx/model one.onnx', repo_type='dataset')),
  'warnings': [str(warning) for warning in scan_cache_dir().warnings],
}))`;
  const found = execFileSync(python, ['-c', script], {
    env: { HOME: terminal.home, HF_HUB_OFFLINE: '1', HF_ENDPOINT: hub.origin },
  });
  expect(JSON.parse(String(found))).toEqual({
    commit,
    files: hashesOf(second),
    one: sha256(BYTES),
    warnings: [],
  });
});

test('reap mirrors a site, then fetches what changed, and spares an edited file', async ({
  terminal,
  files,
  nginx,
}) => {
  const html = (text: string) => `<!doctype html><title>Docs</title><p>${text}</p>`;
  await files.write(
    'docs/index.html',
    html(
      '<a href="/docs/a.html">a</a><a href="b.html">b</a><a href="big.bin">big</a><a href="lost.html">lost</a>',
    ),
  );
  await files.write('docs/a.html', html('first'));
  await files.write('docs/b.html', html('first'));
  const big = await files.random('docs/big.bin', 6 * MiB);
  const server = await nginx({ cors: 'none' });
  const args = ['reap', '--json', '-d', 'site', server.url(big).replace('big.bin', '')];
  const statesOf = (lines: { link: string; state: string }[]) =>
    Object.fromEntries(lines.map(({ link, state }) => [link.split('/').at(-1), state]));

  const first = await terminal.run(args);
  expect(statesOf(first.json())).toEqual({
    '': 'saved',
    'a.html': 'saved',
    'b.html': 'saved',
    'big.bin': 'saved',
    'lost.html': 'failed',
  });
  expect(first.code).toBe(1);
  const folder = path.relative(
    terminal.cwd,
    path.dirname(first.json().find(({ link }) => link.endsWith('a.html')).path),
  );
  expect(terminal.read(`${folder}/index.html`)).toContain('href="a.html"');
  expect(terminal.hashes(folder)['big.bin']).toBe(big.sha256);

  await files.write('docs/a.html', html('the second'));
  terminal.write(`${folder}/b.html`, 'my notes');
  const second = await terminal.run([...args, '--exclude', 'lost']);
  expect(statesOf(second.json())).toMatchObject({
    'a.html': 'saved',
    'b.html': 'failed',
    'big.bin': 'unchanged',
  });
  expect([terminal.read(`${folder}/a.html`), terminal.read(`${folder}/b.html`)]).toEqual([
    html('the second'),
    'my notes',
  ]);
  const third = await terminal.run([...args, '--exclude', 'lost', '--overwrite']);
  expect(third.code).toBe(0);
  expect(statesOf(third.json())).toMatchObject({ 'a.html': 'unchanged', 'b.html': 'saved' });
  expect(terminal.read(`${folder}/b.html`)).toBe(html('first'));
  expect(
    readdirSync(terminal.cwd, { recursive: true }).filter((name) => String(name).includes('.part')),
  ).toEqual([]);
  const secondsOf = (file: string) => Math.floor(statSync(file).mtimeMs / 1000);
  expect(secondsOf(path.join(terminal.cwd, folder, 'big.bin'))).toBe(secondsOf(big.path));

  for (const name of ['a.html', 'b.html']) rmSync(path.join(files.root, 'docs', name));
  terminal.write(`${folder}/b.html`, 'my notes');
  await server.restart({ server: 'location = /docs/big.bin { return 403; }' });
  await terminal.run([...args, '--exclude', 'lost', '--accept']);
  expect(Object.keys(terminal.hashes(folder)).sort()).toEqual(['a.html', 'b.html', 'big.bin', 'index.html']);
  const deleting = await terminal.run([...args, '--exclude', 'lost', '--accept', '--delete']);
  expect(Object.keys(terminal.hashes(folder)).sort()).toEqual(['b.html', 'big.bin', 'index.html']);
  expect(deleting.stderr).toMatch(/Deleted \S+a\.html/);
});

test(
  'a full disk is named, and the same command goes on once there is room',
  { tag: '@long' },
  async ({ terminal, own }) => {
    const disk = await own(new SmallDisk(24 * MiB));
    test.skip(!disk.mounted, 'Mounting needs root.');
    const file = seededBytes(20 * MiB);
    const server = await own(startFaultServer(honest(file), { cors: 'none' }));
    const filler = path.join(disk.root, 'other');
    terminal.write(path.relative(terminal.cwd, filler), Buffer.alloc(14 * MiB));
    const args = ['get', '--json', '-d', disk.root, `${server.origin}/a.bin`];
    const [full] = (await terminal.run(args)).json();
    expect(full).toMatchObject({ state: 'failed', cause: 'The disk is full.' });
    expect(full.kept).toBeGreaterThan(2 * MiB);
    rmSync(filler);
    const before = server.sent();
    expect((await terminal.run(args)).code).toBe(0);
    expect(terminal.hashes(path.relative(terminal.cwd, disk.root))).toEqual({ 'a.bin': sha256(file) });
    expect(server.sent() - before).toBeLessThan(file.length - MiB);
  },
);

test(
  'a reap goes on from the part of a large file that it had',
  { tag: '@long' },
  async ({ terminal, own }) => {
    const file = seededBytes(12 * MiB);
    const large = await own(startFaultServer(honest(file), { bytesPerSecond: 4 * MiB }));
    const site = await own(
      startScripted((_, response, { pathname }) =>
        response
          .writeHead(pathname === '/' ? 200 : 404, { 'content-type': 'text/html' })
          .end(`<a href="${large.origin}/disk.bin">disk</a>`),
      ),
    );
    const serve = large.behaviour;
    large.behaviour = (asked) => (asked.path === '/disk.bin' ? serve(asked) : page(404));
    const args = ['reap', '--host', large.host, '--allow-host', large.host, `${site.origin}/`];
    const running = terminal.start(args);
    await expect.poll(large.sent, { intervals: [50] }).toBeGreaterThan(7 * MiB);
    expect((await running.kill('SIGINT')).code).toBe(130);
    const before = large.sent();
    expect((await terminal.run(args)).code).toBe(0);
    expect(Object.values(terminal.hashes())).toContain(sha256(file));
    expect(large.sent() - before).toBeLessThan(10 * MiB);
    expect(existsSync(path.join(terminal.cwd, '.keepbytes-parts'))).toBe(false);
  },
);

test(
  'an interrupted reap keeps its pages, and one that stalls gives up with the cause',
  { tag: '@long' },
  async ({ terminal, own }) => {
    let isHeld = true;
    const site = await own(
      startScripted((request, response, { pathname }) => {
        if (pathname === '/slow.html' && isHeld) return;
        if (!['/', '/slow.html'].includes(pathname)) return response.writeHead(404).end();
        if (request.headers['if-none-match']) return response.writeHead(304).end();
        response
          .writeHead(200, { 'content-type': 'text/html', etag: '"abc123"' })
          .end(`<title>${pathname}</title><a href="slow.html">on</a>`);
      }),
    );
    const args = ['reap', '--json', '-H', 'X-Key: 1', `${site.origin}/`];
    const running = terminal.start(args);
    await expect.poll(() => site.requests.map(({ path }) => path)).toContain('/slow.html');
    expect((await running.kill('SIGINT')).code).toBe(130);
    const stalled = await terminal.run([...args, '--give-up-after', '0.5']);
    expect(stalled.json().at(-1)).toMatchObject({
      state: 'failed',
      next: expect.stringContaining('--give-up-after'),
    });
    isHeld = false;
    expect((await terminal.run(args)).json().map(({ state }) => state)).not.toContain('failed');
    const whole = site.requests.filter(
      ({ path, method, headers }) => path === '/' && method === 'GET' && !headers['if-none-match'],
    );
    expect(whole.map(({ headers }) => headers['x-key'])).toEqual(['1']);
  },
);

import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KiB, MiB, seededBytes, sha256 } from '../../servers/files';
import { bytesSent } from '../../servers/nginx';
import { makeStream } from '../../servers/streams';
import { served, target } from './rig';

const MEMBERS = {
  'a.csv': seededBytes(300 * KiB, 'a'),
  'large.bin': seededBytes(6 * MiB),
  'deep/b.csv': Buffer.from('b,'.repeat(5000)),
  'c.csv': Buffer.from('c'),
};

/** Serves `set.zip`, also as `/download`. */
async function servedZip(more = '') {
  const { files, server } = await served({
    server: `location = /download { default_type application/zip; try_files /set.zip =404; } ${more}`,
  });
  const path = join(files.root, 'set.zip');
  let date = 1e9;
  async function pack(members: Record<string, Buffer>) {
    for (const [name, bytes] of Object.entries(members)) await files.write(`in/${name}`, bytes);
    utimesSync(join(files.root, 'in/a.csv'), 1e9, 1e9);
    rmSync(path, { force: true });
    execFileSync('zip', ['-q', path, ...Object.keys(members)], { cwd: join(files.root, 'in') });
    utimesSync(path, ++date, date);
  }
  await pack(MEMBERS);
  return { files, server, path, pack, link: server.url('set.zip') };
}

test('members are listed, picked and kept current without the rest of the archive', async () => {
  const [{ server, link, pack }, { get, hashes, at }] = [await servedZip(), target()];
  const listed = await get(link, { list: true });
  expect(Object.fromEntries(listed.map(({ path, size }) => [path, size]))).toEqual(
    Object.fromEntries(Object.entries(MEMBERS).map(([name, { length }]) => [at(`set/${name}`), length])),
  );
  expect(hashes()).toEqual({});
  expect(await get(link, { include: ['*.txt'] })).toMatchObject([{ failure: { kind: 'none-picked' } }]);

  const states = async (more = {}) =>
    (await get(link, { include: ['*.csv'], ...more })).map(({ state }) => state).sort();
  server.clearLog();
  expect(await states()).toEqual(['saved', 'saved', 'saved']);
  expect(bytesSent(server.requests())).toBeLessThan(MiB);
  expect(statSync(at('set/a.csv')).mtimeMs).toBe(1e12);
  await pack({
    'a.csv': MEMBERS['a.csv'],
    'large.bin': MEMBERS['large.bin'],
    'deep/b.csv': Buffer.from('newer'),
  });
  server.clearLog();
  expect(await states({ delete: true })).toEqual(['saved', 'unchanged']);
  expect(bytesSent(server.requests())).toBeLessThan(300 * KiB);
  expect(hashes()).toEqual({ 'set/a.csv': sha256(MEMBERS['a.csv']), 'set/deep/b.csv': sha256('newer') });

  writeFileSync(at('set/deep/b.csv'), 'my own');
  expect(await states()).toEqual(['failed', 'unchanged']);
  expect(await get(server.url('download'), { include: ['b.csv'], out: '.' })).toMatchObject([
    { state: 'saved', path: at('deep/b.csv') },
  ]);
  expect(await get(link, { include: ['b.csv'], out: 'mine' })).toMatchObject([
    { path: at('mine/deep/b.csv') },
  ]);
});

test('a damaged member costs no other, and a checksum is held against the whole archive', async () => {
  const [{ link, path }, { get, names }] = [await servedZip(), target()];
  const whole = readFileSync(path);
  const verified = await target().get(link, { include: ['c.csv'], checksum: sha256(whole) });
  expect(verified).toMatchObject([{ state: 'saved', proof: 'verified' }]);
  writeFileSync(path, Buffer.from(whole).fill(0, 200 * KiB, 201 * KiB));
  expect(await target().get(link, { include: ['c.csv'], checksum: sha256(whole) })).toMatchObject([
    { failure: { kind: 'checksum-mismatch' } },
  ]);
  const results = await get(link, { include: ['*.csv'] });
  expect(results.find(({ state }) => state === 'failed')?.cause).toMatch(/a\.csv is damaged/);
  expect(names()).toEqual(['set/c.csv', 'set/deep/b.csv']);
});

test('an interrupted pick goes on from its bytes, of one version only', async () => {
  const [{ server, link, pack }, same, other] = [
    await servedZip('location = /set.zip { limit_rate 4m; }'),
    target(),
    target(),
  ];
  const options = { include: ['large.bin'], connections: 1 };
  await Promise.all([same, other].map(({ interrupt }) => interrupt(link, 2 * MiB, options)));
  await server.restart({ server: '' });
  server.clearLog();
  await same.get(link, options);
  expect(same.hashes()).toEqual({ 'set/large.bin': sha256(MEMBERS['large.bin']) });
  expect(bytesSent(server.requests())).toBeLessThan(5 * MiB);

  const newer = seededBytes(6 * MiB, 'newer');
  await pack({ ...MEMBERS, 'large.bin': newer });
  expect(await other.get(link, options)).toMatchObject([{ failure: { kind: 'changed' } }]);
  await other.get(link, { ...options, startOver: true });
  expect(other.hashes()).toEqual({ 'set/large.bin': sha256(newer) });
});

test('a server without ranges is named, and a link that is no ZIP is fetched as ever', async () => {
  const [{ files, server, link }, { get, names }] = [
    await servedZip(
      'location = /set.zip { max_ranges 0; limit_rate 1m; } location = /talk/watch { try_files /talk/index.m3u8 =404; }',
    ),
    target(),
  ];
  expect(await get(link, { include: ['*.csv'] })).toMatchObject([
    { cause: expect.stringContaining('does not serve ranges') },
  ]);
  await files.random('plain', 300 * KiB);
  await makeStream(files.root, 'talk');
  await get([server.url('plain'), server.url('talk/watch')], { exclude: ['*.tmp'] });
  expect(names()).toEqual(['plain', 'talk.mp4']);
});

test('a pattern that is a file’s name takes that file, and no other', async () => {
  const { link, pack } = await servedZip();
  const all = ['A.csv', 'a.csv', 'data.csv', 'old notes.txt', 'gold.txt'];
  await pack(Object.fromEntries(all.map((name) => [name, Buffer.from(name)])));
  const taken = async (options: object) => {
    const { get, hashes } = target();
    await get(link, options);
    return Object.values(hashes());
  };
  expect(await taken({ include: ['a.csv'] })).toEqual([sha256('a.csv')]);
  expect(await taken({ exclude: ['old notes.txt'] })).toHaveLength(4);
  expect(await taken({ include: ['old'] })).toHaveLength(2);
});

test('a program stays executable, and a link fails a pick of it but no list', async () => {
  const [{ files, link, path }, { get, at, notes }] = [await servedZip(), target()];
  const cwd = join(files.root, 'in');
  chmodSync(join(cwd, 'c.csv'), 0o755);
  symlinkSync('c.csv', join(cwd, 'latest'));
  execFileSync('zip', ['-qy', path, 'c.csv', 'latest'], { cwd });
  expect((await get(link, { list: true })).map(({ state }) => state)).toEqual(Array(4).fill('listed'));
  expect(notes).toContain('latest was left out: it is a link.');
  expect(await get(link, { include: ['latest'] })).toMatchObject([{ cause: notes.at(-1) }]);
  await get(link, { include: ['*.csv'] });
  expect(['c.csv', 'a.csv'].map((name) => statSync(at(`set/${name}`)).mode & 0o100)).toEqual([0o100, 0]);
});

test.each([
  ['content', ''],
  ['report.docx', ''],
  ['setup.exe', 'MZ'.padEnd(5000, '\0')],
])('a ZIP called %s is picked from by its bytes', async (name, stub) => {
  const [{ files, server, path }, { get, names }] = [await servedZip(), target()];
  await files.write(name, Buffer.concat([Buffer.from(stub), readFileSync(path)]));
  await get(server.url(name), { include: ['c.csv'], out: '.' });
  expect(names()).toEqual(['c.csv']);
  await get(server.url(name), { exclude: ['*.tmp'] });
  expect(names()).toEqual(['c.csv', name]);
});

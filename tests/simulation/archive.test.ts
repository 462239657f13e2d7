import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createApp } from '../../src/app/app';
import type { Notice } from '../../src/app/interface/app';
import type { AppPorts } from '../../src/app/ports';
import { startService } from '../../src/app/service/service';
import { KiB, MiB } from '../../src/lib/bytes';
import { localLocks } from '../../src/lib/locks';
import type { Clock } from '../../src/lib/waiting';
import type { News } from '../../src/model/command';
import { isFreed } from '../../src/model/download';
import { ARCHIVE_CHANGED } from '../../src/model/jobs/archive';
import { stateOfGroup } from '../../src/model/jobs/group';
import { problemOf } from '../../src/model/problem';
import { EVERYTHING } from '../../src/save/destinations';
import { memoryAdditions } from '../../src/storage/memory/additions';
import { memoryWritten } from '../../src/storage/memory/written';
import { honest, NEW_VERSION, withoutRanges, type Behaviour } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { networkOn, type Wire } from './fake-network';
import { FakeTime } from './fake-time';
import { MemoryFolder } from './memory-folder';
import { Disk, storeOn } from './memory-store';
import { nodeHashers } from './node-hashers';

const URL = 'http://a.test/set.zip';
const FILES: Record<string, Buffer> = {
  'a.txt': Buffer.from('line\n'.repeat(50_000)),
  'big.bin': noise(6 * MiB),
  'data/é.bin': noise(200 * KiB),
  'empty.txt': Buffer.alloc(0),
};
const SMALL = ['a.txt', 'data/é.bin', 'empty.txt'];
const work = mkdtempSync(join(tmpdir(), 'keepbytes-zips-'));
afterAll(() => rmSync(work, { recursive: true }));
mkdirSync(join(work, 'data'));
for (const [path, bytes] of Object.entries(FILES)) writeFileSync(join(work, path), bytes);
symlinkSync('a.txt', join(work, 'link'));

function made(program: string, ...args: string[]): Buffer {
  rmSync(join(work, 'out.zip'), { force: true });
  execFileSync(program, args, { cwd: work });
  return readFileSync(join(work, 'out.zip'));
}
const zip = (...flags: string[]) => made('zip', '-q', '-1', ...flags, 'out.zip', ...Object.keys(FILES));
const python = (lines: string) =>
  made(
    'python3',
    '-c',
    `import zipfile as Z\nwith Z.ZipFile('out.zip', 'w', Z.ZIP_DEFLATED) as z:\n  ${lines}`,
  );
const PLAIN = zip();

/** The app and its service, with the link added paused. */
async function appWith(server: Behaviour, hidden = false, hasFolder = false) {
  const time = new FakeTime();
  const clock: Clock = {
    now: () => time.now,
    date: () => time.now,
    random: () => 0.5,
    after: (ms, action) => time.after(ms, action),
  };
  const pace = () => ({ bytes: 65_536, ms: 30 });
  const wire: Wire = { servers: { 'a.test': server }, hidden, latencyMs: () => 10, pace, requests: [] };
  const [disk, folder] = [new Disk(), new MemoryFolder('out')];
  const storage = storeOn(disk, () => undefined);
  const listeners: ((news: News) => void)[] = [];
  const service = await startService({
    clock,
    storage,
    createHasher: nodeHashers(),
    createSend: () => networkOn(wire, time, () => undefined).request,
    news: (news) => listeners.forEach((listener) => listener(news)),
  });
  const send = (name: keyof typeof service.commands, input: never) =>
    service.commands[name](input).finally(service.flush);
  const app = createApp({
    service: {
      send: send as AppPorts['service']['send'],
      onNews: (listener) => void listeners.push(listener),
      isRunning: async () => true,
      savesItself: false,
    },
    storage,
    destinations: {
      written: memoryWritten(),
      canPickFile: () => false,
      canPickFolder: () => true,
      pickFolder: async () => folder,
      remembered: async () => (hasFolder ? [{ key: EVERYTHING, folder, granted: true }] : []),
      onChange() {},
    } as unknown as AppPorts['destinations'],
    additions: memoryAdditions(),
    ask: async ({ kind }) => kind === 'discard',
    clock,
    locks: localLocks(),
  });
  const notices: Notice[] = [];
  app.subscribe((event) => event.kind === 'notice' && notices.push(event.notice));
  // Unpacking runs on real time, so the fake clock is moved on until the work has ended.
  const done = async <T>(work: Promise<T>): Promise<T> => {
    let ended = false;
    work.finally(() => (ended = true)).catch(() => {});
    while (!(await time.runUntil(() => ended, 100))) await new Promise(setImmediate);
    return work;
  };
  const state = async () => stateOfGroup((await storage.groups())[0]!);
  const untilStill = () => time.runUntil(() => false, 60_000);
  await done(service.commands.add({ files: [{ url: URL }], paused: true }));
  await done(app.commands.saveFinished({}));
  const list = () => done(app.commands.lookInside({ key: URL, signal: new AbortController().signal }));
  async function pick(paths: string[], before = () => {}) {
    const listing = await list();
    before();
    const picked = listing.members.filter(({ path }) => paths.includes(path));
    const id = await done(app.commands.pickMembers({ listing, picked }));
    await untilStill();
    return id;
  }
  async function save(id: string) {
    await done(app.commands.save({ row: { kind: 'group', id }, to: 'folder' }));
    return Object.fromEntries([...folder.files].map(([path, { bytes }]) => [path, Buffer.from(bytes)]));
  }
  const read = () => wire.requests.reduce((sum, { read }) => sum + read, 0);
  const archive = () => disk.downloads.get(URL)!;
  const job = () => [...disk.groups.values()][0]!;
  const until = async (holds: () => boolean) => {
    while (!(await time.runUntil(holds, 100))) await new Promise(setImmediate);
  };
  return { app, folder, job, until, done, list, pick, save, state, untilStill, read, archive, notices };
}

const refusal = (work: Promise<unknown>) => work.then(String, (error) => JSON.stringify(problemOf(error)));

test.each([
  ['zip', () => PLAIN, false],
  ['zip, with headers hidden', () => PLAIN, true],
  ['zip, stored, as ZIP64', () => zip('-0', '-fz'), false],
  ['zip, with data descriptors', () => zip('-fd'), false],
  ['7-Zip', () => made('7zz', 'a', '-mx1', 'out.zip', ...Object.keys(FILES)), false],
  ['a leading stub', () => Buffer.concat([Buffer.from('PK stub'), noise(70 * KiB), PLAIN]), false],
  [
    'Python',
    () => python(`for name in ${JSON.stringify(Object.keys(FILES))}: z.write(name, compresslevel=1)`),
    false,
  ],
])('%s: only the picked members are fetched, and not again for the whole file', async (_, make, hidden) => {
  const file = make();
  const { app, done, pick, save, state, untilStill, read, archive, notices } = await appWith(
    honest(file),
    hidden,
  );
  const id = await pick(SMALL);
  expect([await state(), archive().status.state]).toEqual(['complete', 'paused']);
  expect(read()).toBeLessThan(700 * KiB);
  const saved = await save(id);
  expect(notices).toEqual([]);
  expect(Object.keys(saved).sort()).toEqual(SMALL.map((path) => `set/${path}`));
  for (const path of SMALL) expect(saved[`set/${path}`]!.equals(FILES[path]!), path).toBe(true);
  expect(await state()).toBe('saved');
  await done(app.commands.resume({ targets: { keys: [URL] } }));
  await untilStill();
  expect(archive().status.state).toBe('complete');
  expect(read()).toBeLessThan(file.length + 100 * KiB);
});

test('passwords, other methods, links and servers without ranges are refused by name', async () => {
  const refused = async (server: Behaviour) => refusal((await appWith(server)).list());
  expect(await refused(honest(made('zip', '-q', '-P', 'word', 'out.zip', 'a.txt')))).toContain(
    'needs a password',
  );
  expect(await refused(honest(python('z.write("a.txt", compress_type=Z.ZIP_BZIP2)')))).toContain('BZip2');
  const sevenZip = (...flags: string[]) => honest(made('7zz', 'a', ...flags, 'out.zip', 'a.txt'));
  expect(await refused(sevenZip('-pword', '-mem=AES256'))).toContain('needs a password');
  expect(await refused(sevenZip('-mm=Deflate64'))).toContain('Deflate64');
  expect(await refused(sevenZip('-mm=LZMA'))).toContain('LZMA');
  expect(await refused(honest(made('zip', '-qy', 'out.zip', 'link')))).toContain('is a link');
  expect(await refused(withoutRanges(PLAIN))).toContain('does not serve ranges');
  expect(await refused(honest(PLAIN.subarray(0, MiB)))).toContain('cut short');
});

test('paths stay in the folder, and an old name is read as code page 437', async () => {
  const file = python('for name in ["../up", "/root", "cafX", "up"]: z.writestr(name, name)');
  const { list, pick, save } = await appWith(
    honest(Buffer.from(file.toString('latin1').replaceAll('cafX', 'caf\x82'), 'latin1')),
  );
  const paths = (await list()).members.map(({ path }) => path);
  expect(paths).toEqual(['up', 'root', 'café', 'up (2)']);
  expect(Object.keys(await save(await pick(paths))).sort()).toEqual(
    paths.map((path) => `set/${path}`).sort(),
  );
});

test.each([
  ['CRC', 14, 16],
  ['size', 22, 24],
])('a member that fails its stated %s is not saved, and the others are', async (_, local, central) => {
  const others = Array.from({ length: 30 }, (_, index) => `${index}.txt`);
  const file = python(`for name in ${JSON.stringify(['a.txt', ...others])}: z.writestr(name, name * 999)`);
  file.writeUInt32LE(1000, local);
  file.writeUInt32LE(1000, file.indexOf('PK\x01\x02') + central);
  const { pick, save, state, job } = await appWith(honest(file));
  const saved = await save(await pick(['a.txt', ...others]));
  expect(Object.keys(saved).sort()).toEqual(others.map((name) => `set/${name}`).sort());
  expect(JSON.stringify(job().status.problem)).toContain('not saved: a.txt.');
  expect(await state()).toBe('blocked');
});

test.each([
  ['cp932', '資料/日本語の表.txt'],
  ['cp932', 'テスト.txt'],
  ['cp866', 'Документы/отчёт.txt'],
  ['gbk', '数据/说明文档.txt'],
  ['cp949', '자료/보고서.txt'],
  ['big5', '資料/說明文件.txt'],
  ['cp437', 'télédétection/Größe über.txt'],
])('names in %s are read: %s', async (encoding, name) => {
  const raw = execFileSync('python3', [
    '-c',
    `import sys; sys.stdout.buffer.write('${name}'.encode('${encoding}'))`,
  ]);
  const stand = 'Q'.repeat(raw.length);
  const file = python(`z.writestr('${stand}', 'x')`)
    .toString('latin1')
    .replaceAll(stand, raw.toString('latin1'));
  const { members } = await (await appWith(honest(Buffer.from(file, 'latin1')))).list();
  expect(members.map(({ path }) => path)).toEqual([name]);
});

test('members go to the chosen folder by themselves, and do not keep the saved ZIP in storage', async () => {
  const { app, done, pick, until, folder, job, archive } = await appWith(honest(PLAIN), false, true);
  await pick(['a.txt']);
  await until(() => job().status.state === 'saved');
  expect([[...folder.files.keys()], job().savedIn]).toEqual([['set/a.txt'], 'out/set/']);
  expect(job().tally.proofs).toEqual({ consistent: 1 });
  await done(app.commands.resume({ targets: { keys: [URL] } }));
  await until(() => isFreed(archive()));
  expect([[...folder.files.keys()], stateOfGroup(job())]).toEqual([['set/a.txt', 'set.zip'], 'saved']);
});

test.each([
  ['the same archive', () => PLAIN, 'saved'],
  ['another length', () => zip('-0'), 'blocked'],
  ['the same length', () => made('zip', '-q', '-1', 'out.zip', ...Object.keys(FILES).reverse()), 'blocked'],
])('Start over, with %s on the server', async (_, make, expected) => {
  let server = honest(PLAIN);
  const { app, done, pick, save, state, job, untilStill, folder } = await appWith((asked) => server(asked));
  const id = await pick(['a.txt']);
  server = honest(make(), NEW_VERSION);
  await done(app.commands.startOver({ downloads: [{ key: URL, group: id }] }));
  await untilStill();
  if ((await state()) === 'complete') await save(id);
  expect(await state()).toBe(expected);
  if (expected === 'blocked') {
    expect([job().status.problem, folder.files.size]).toEqual([ARCHIVE_CHANGED, 0]);
    await save(await pick(['a.txt']));
  }
  expect(Buffer.from(folder.files.get('set/a.txt')!.bytes).equals(FILES['a.txt']!)).toBe(true);
});

test('an archive that changes after it was listed stops the job', async () => {
  let server = honest(PLAIN);
  const { pick, state, archive } = await appWith((asked) => server(asked));
  await pick(['big.bin'], () => (server = honest(zip('-0'), NEW_VERSION)));
  expect([await state(), archive().status.problem?.kind]).toEqual(['blocked', 'changed']);
});

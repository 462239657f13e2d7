// The real service on storage in memory, with a host that serves a folder.
import { createHash } from 'node:crypto';
import { cp, mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { afterAll, expect, vi } from 'vitest';
import { startService } from '../../../src/app/service/service';
import { createHasher } from '../../../src/hosts/browser/worker/platform';
import { entriesOf } from '../../../src/jobs/entries/entries';
import { sleep } from '../../../src/lib/waiting';
import { stateOfGroup, type VideoGroup } from '../../../src/model/jobs/group';
import { bestChoiceIn } from '../../../src/model/jobs/playlist';
import { emptyMemory, memoryStorage } from '../../../src/storage/memory/storage';
import { noteOf } from '../../../src/text/video';
import { removeFolder, scratchFolder } from '../../servers/files';
import { makeStream, streamsOf } from '../../servers/streams';
import { clock } from '../reap/crawl-rig';

export const root = scratchFolder('video');
afterAll(() => removeFolder(root));
export const at = (...names: string[]) => path.join(root, ...names);

const made = new Map<string, Promise<string>>();
/** A copy, under `name`, of a stream that is made only once. */
export async function stream(name: string, options = {}) {
  const id = JSON.stringify(options);
  if (!made.has(id)) made.set(id, makeStream(root, `made-${made.size}`, options));
  // `cp` fails where another copy makes the same folder at that moment.
  await mkdir(at(name), { recursive: true });
  await cp(path.dirname(await made.get(id)!), at(name), { recursive: true });
  return at(name, 'index.m3u8');
}

export async function change(file: string, how: (bytes: Buffer) => Buffer | string) {
  await writeFile(at(file), how(await readFile(at(file))));
}

/** A playlist of one-second segments. Each list of names begins a discontinuity. */
export function playlist(...runs: string[][]) {
  const lines = runs.map((names) => names.map((name) => `#EXTINF:1.0,\n${name}\n`).join(''));
  return `#EXTM3U\n#EXT-X-TARGETDURATION:1\n${lines.join('#EXT-X-DISCONTINUITY\n')}#EXT-X-ENDLIST\n`;
}

export const segments = (folder: string, ...numbers: number[]) =>
  numbers.map((n) => `${folder}/index${n}.ts`);

interface Options {
  /** Gives another file's name, or a status. */
  serve?(name: string): string | number | undefined;
  cutAfter?: number;
  tags?: 'of-content' | 'of-path';
  file?: object;
  /** Files that are never answered. The row then counts as at rest once `until` holds for it. */
  holds?: RegExp;
  until?(group: VideoGroup): unknown;
  choose?(qualities): object;
}

/** Downloads a link until its row is complete or blocked. */
export async function download(link: string, options: Options = {}) {
  const { serve, cutAfter = Infinity, tags, choose = ([best]) => bestChoiceIn(best) } = options;
  const requested: string[] = [];
  async function send({ url, range, signal }) {
    const name = new URL(url).pathname.slice(1);
    requested.push(name);
    if (options.holds?.test(name)) await sleep(clock, 60_000, signal);
    const answer = serve?.(name) ?? name;
    const whole = typeof answer === 'string' && (await readFile(at(answer)).catch(() => undefined));
    const { start = 0, end = Infinity } = range ?? {};
    const body = whole ? whole.subarray(start, end) : Buffer.alloc(0);
    const parts = [new Uint8Array(body.subarray(0, cutAfter))];
    const headers = whole && {
      'content-length': String(body.length),
      'content-range': range && `bytes ${start}-${start + body.length - 1}/${whole.length}`,
      etag: `"${createHash('md5')
        .update(tags === 'of-path' ? answer : whole)
        .digest('hex')}"`,
    };
    return {
      url,
      status: whole ? (range ? 206 : 200) : typeof answer === 'number' ? answer : 404,
      route: 'relay' as const,
      showsAllHeaders: true,
      header: (header) => headers?.[header] || undefined,
      read: async () =>
        parts.pop() ?? (body.length > cutAfter ? Promise.reject(new Error('cut')) : undefined),
    };
  }
  const storage = memoryStorage(emptyMemory());
  const service = await startService({ clock, storage, createHasher, createSend: () => send, news() {} });
  const { commands } = service;
  const groups = async () => (await storage.groups()) as VideoGroup[];
  const until = <T>(found: () => Promise<T>) => vi.waitUntil(found, { timeout: 40_000, interval: 10 });

  /** Adds the link, makes the choice if one is offered, and waits for the new row to come to rest. */
  async function add(
    pick = choose,
    start = (): Promise<unknown> =>
      commands.add({ files: [{ url: `http://v.test/${link}`, ...options.file }] }),
  ) {
    const known = (await groups()).map(({ id }) => id);
    await start();
    let qualities;
    return until(async () => {
      const group = (await groups()).find(({ id }) => !known.includes(id));
      const state = group && stateOfGroup(group);
      if (group)
        return (
          (state === 'complete' || state === 'blocked' || options.until?.(group)) && {
            ...group,
            state,
            qualities,
          }
        );
      const row = (await storage.downloadsIn(['blocked'])).find(({ listed }) => listed);
      const problem = row?.status.problem;
      if (problem?.kind !== 'video-choice') return problem && problem.kind !== 'playlist' && row;
      ({ qualities } = problem);
      await commands.chooseVideo({ key: row.key, choice: pick(qualities) });
    });
  }

  const row = await add();
  const leftOut = row.video ? await commands.leftOut({ id: row.id }) : [];
  afterwards.push(() => service.stop());
  return {
    ...row,
    problem: row.status.problem,
    notes: leftOut.map(noteOf),
    requested,
    add,
    commands,
    groups,
    /** Writes its entries, and gives their paths by name. */
    async save(saved = row) {
      const files: Record<string, string> = {};
      const { entries } = await entriesOf(storage, saved, { prefix: saved.video.prefix });
      for await (const entry of entries) {
        files[entry.path] = at('saved', link, entry.path);
        await mkdir(path.dirname(files[entry.path]), { recursive: true });
        await writeFile(files[entry.path], entry.read());
      }
      return files;
    },
  };
}

const afterwards: (() => Promise<void>)[] = [];
afterAll(() => Promise.all(afterwards.map((stop) => stop())));

/** The same streams with the same frames, each at the same time to within a few milliseconds. */
export async function expectSame(saved: string, source: string, args = '') {
  const [ours, theirs] = await Promise.all([streamsOf(saved, args), streamsOf(source, args)]);
  expect(theirs[0]?.hashes.length).toBeGreaterThan(5);
  expect(ours.map(({ hashes }) => hashes)).toEqual(theirs.map(({ hashes }) => hashes));
  const off = ours.flatMap(({ times }, index) =>
    times.map((time, n) => Math.abs(time - theirs[index]!.times[n]!)),
  );
  expect(Math.max(...off)).toBeLessThan(0.01);
}

/** Expects one file of this name, with what ffmpeg gets from `source`, and these notes on the row. */
export async function expectVideo(
  link: string,
  name: string,
  notes: RegExp[] = [],
  source = link,
  args = '',
) {
  const video = await download(link);
  expect([video.state, video.problem, video.name]).toEqual(['complete', undefined, name]);
  expect(video.notes).toEqual(notes.map((note) => expect.stringMatching(note)));
  const files = await video.save();
  expect(Object.keys(files)).toEqual([name]);
  await expectSame(files[name]!, at(source), args);
  return video;
}

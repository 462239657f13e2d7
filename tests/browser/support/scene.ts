import type { Download } from '../../../src/model/download';
import type { Files } from '../../servers/files';
import type { Link, LinkOptions } from '../../servers/link';
import type { Nginx } from '../../servers/nginx';
import { KiB, MiB, type App } from '.';
import { command, everything } from './inspect';

/** Fills the list with real downloads: one running, one paused, one verified and a group. */
export async function fillList(
  app: App,
  files: Files,
  server: Nginx,
  link: (server: Nginx, options: LinkOptions) => Promise<Link>,
  scale = 1,
) {
  const running = await files.random('field-recordings.tar', 48 * MiB * scale);
  const paused = await files.random('lecture-07.mkv', 16 * MiB * scale);
  const verified = await files.random('installer-amd64.iso', MiB * scale);
  const paths = ['config.json', 'tokenizer.json', 'weights/model.safetensors'];
  for (const path of paths) await files.random(path, 200 * KiB * scale);
  const [first, second] = [
    await link(server, { line: () => ({ rate: 32 * KiB * scale }) }),
    await link(server, { totalRate: 2 * MiB * scale }),
  ];

  await app.add([first.url(running), second.url(paused)]);
  await app.row(paused).untilStored(paused.size / 8);
  await app.row(paused).press('Pause');
  await app.add(server.url(verified), { checksum: verified.sha256 });
  await app.row(verified).until('complete');
  await app.button('Options').click();
  await command(app.page, 'addGroup', {
    id: server.url('speech-model'),
    name: 'speech-model',
    files: paths.map((path) => ({ url: server.url(path), path })),
  });
  await app.row('speech-model').until('complete');
  return { running, paused, verified };
}

type Variation = (one: Download, n: number) => Pick<Download, 'name'> & Partial<Download>;

const numbered: Variation = (_, n) => ({ name: `old-${n}.${['pdf', 'zip', 'mp4', 'jpg', 'mp3'][n % 5]}` });

const EVERYDAY = [
  ['lecture-#.mp4', 412e6, 'Algorithms, autumn term'],
  ['annual-report-#.pdf', 3.1e6, 'Investor relations'],
  ['model-000#.safetensors', 4.2e9, 'acme/translator'],
  ['survey-photos-#.zip', 88e6, 'Coastal survey'],
  ['episode-#.mp3', 54e6, 'The history hour'],
  ['harbour-at-dawn-#.jpg', 6.4e6, 'Photo archive'],
  ['measurements-#.parquet', 730e6, 'Open climate data'],
] as const;

/** Names, sizes and pages as a week's downloads have them. */
export const everyday: Variation = (one, n) => {
  const [pattern, usual, title] = EVERYDAY[n % EVERYDAY.length]!;
  const [name, total] = [pattern.replace('#', `${n + 10}`), Math.round(usual * (1 + (n % 9) / 17))];
  return {
    name,
    total,
    stored: [{ start: 0, end: total }],
    proof: n % 3 === 2 ? 'verified' : one.proof,
    given: { ...one.given, page: { url: new URL('page', one.key).href, title } },
    savedAs: [{ path: name, in: 'Downloads', confirmed: true }],
  };
};

/** Fills the history with copies of the last finished download, an hour apart, far faster than fetching them would. */
export async function copyFinished({ page }: App, count: number, vary = numbered) {
  const all = await page.evaluate<{ value: Download }[]>(everything('downloads'));
  const one = all
    .map(({ value }) => value)
    .reduce((a, b) => ((b.finishedAt ?? 0) > (a.finishedAt ?? 0) ? b : a));
  const copies = Array.from({ length: count }, (_, index) => {
    const n = index + 1;
    const own = vary(one, n);
    const key = new URL(own.name, one.key).href;
    const at = one.addedAt - n * 3_600_000;
    const sources = [{ ...one.sources[0], url: key }];
    return { ...one, addedAt: at, finishedAt: at, ...own, key, sources, order: one.order - n };
  });
  await page.evaluate(async (json) => {
    const opening = indexedDB.open('keepbytes');
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const writing = opening.result.transaction('downloads', 'readwrite');
    const store = writing.objectStore('downloads');
    for (const copy of JSON.parse(json) as Download[]) store.put(copy, store.keyPath ? undefined : copy.key);
    await new Promise((resolve) => (writing.oncomplete = resolve));
    opening.result.close();
  }, JSON.stringify(copies));
  await page.reload();
}

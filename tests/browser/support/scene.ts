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

/** Fills the history with copies of the one finished download, an hour apart, far faster than fetching them would. */
export async function copyFinished({ page }: App, copies: number) {
  const [{ value }] = await page.evaluate<[{ value: Download }]>(everything('downloads'));
  await page.evaluate(
    async ([one, copies]) => {
      const opening = indexedDB.open('keepbytes');
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const writing = opening.result.transaction('downloads', 'readwrite');
      const store = writing.objectStore('downloads');
      const endings = ['pdf', 'zip', 'mp4', 'jpg', 'mp3'];
      for (let n = 1; n <= copies; n++) {
        const name = `old-${n}.${endings[n % endings.length]}`;
        const key = new URL(name, one.key).href;
        const copy = { ...one, key, name, order: one.order - n, finishedAt: one.addedAt - n * 3_600_000 };
        store.put(copy, store.keyPath ? undefined : key);
      }
      await new Promise((resolve) => (writing.oncomplete = resolve));
      opening.result.close();
    },
    [value, copies] as const,
  );
  await page.reload();
}

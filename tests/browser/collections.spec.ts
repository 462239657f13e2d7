import { execFileSync } from 'node:child_process';
import { hashesOf, startHub } from '../servers/hugging-face';
import { program } from '../servers/programs';
import { expect, KiB, MiB, seededBytes } from './support';
import { NEW_ORIGIN, test } from './support/shared-browser';
import { picker, setEndpoints } from './support/hosts';

test.use(NEW_ORIGIN);

const MODEL = {
  'config.json': '{}',
  'model-1.safetensors': seededBytes(2_000_000, 1),
  'model-2.safetensors': seededBytes(1_000_000, 2),
  'onnx/model.onnx': seededBytes(500_000, 3),
  'onnx/config.json': '[]',
};

test.describe(() => {
  test.use({ launch: { pickers: 'missing' } });

  test('the picker filters and ticks a tree, states the disk needed, and makes one group', async ({
    app,
    own,
  }) => {
    const hub = await own(startHub(MODEL));
    await setEndpoints(app, { 'Hugging Face': hub.origin });
    await app.add('hf://acme/tiny');
    const { dialog, filter, box, start } = picker(app);
    await expect(dialog).toContainText('5 of 5 files, 3.50 MB');
    await expect(dialog).toContainText('Needs up to 7.00 MB of disk');
    await dialog.getByRole('radio', { name: /^Safetensors 3.00\sMB/ }).check();
    await expect(dialog).toContainText('4 of 5 files, 3.00 MB');
    await box('onnx/model.onnx').check();
    await box('onnx/config.json').uncheck();
    await expect(box('onnx/')).toBeChecked({ indeterminate: true });
    await filter('*.SafeTensors, *.json !model-2*');
    await expect(dialog).toContainText('4 of 5 files, 3.50 MB');
    await app.button('Untick those').click();
    await expect(dialog).toContainText('2 of 5 files, 2.00 MB');
    expect(hub.takeFetched()).toEqual([]);
    await start();
    await app.row('tiny').until('complete');
    await expect(app.rows).toHaveCount(1);
    const zip = await app.row('tiny').download('Save as ZIP');
    const unzip = (flag: string) => execFileSync(program('unzip'), [flag, zip.path], { encoding: 'utf8' });
    expect(unzip('-t')).toContain('No errors');
    expect(unzip('-Z1').trim().split('\n').sort()).toEqual(['config.json', 'model-1.safetensors']);
  });
});

test('adding a repository again fetches only what the folder lacks or has otherwise', async ({
  app,
  own,
}) => {
  const hub = await own(startHub(MODEL));
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  await app.add('hf://acme/tiny');
  await picker(app).toFolder('tiny');
  hub.takeFetched();
  const removeFromFolder = (name: string) =>
    app.page.evaluate(async (name) => (await showDirectoryPicker()).removeEntry(name), name);

  await app.add('hf://acme/tiny');
  await picker(app).start();
  await expect(app.page.getByText('Skipped 5 files')).toBeVisible();
  expect(hub.takeFetched()).toEqual([]);

  await removeFromFolder('model-2.safetensors');
  await app.add('hf://acme/tiny');
  await picker(app).start();
  await expect.poll(() => app.folderHashes().catch(() => ({}))).toEqual(hashesOf(MODEL));
  expect(hub.takeFetched()).toEqual(['model-2.safetensors']);

  await app.row('tiny').until('saved');
  await removeFromFolder('model-1.safetensors');
  await app.row('tiny').press('Refresh');
  await expect.poll(() => app.folderHashes().catch(() => ({}))).toEqual(hashesOf(MODEL));
  expect(hub.takeFetched()).toEqual(['model-1.safetensors']);

  await app.row('tiny').until('saved');
  await app.row('tiny').remove();
  await expect(app.rows).toHaveCount(0);
  const changed = seededBytes(2_000_000, 'same size');
  hub.commit({ ...MODEL, 'model-1.safetensors': changed });
  await app.add('hf://acme/tiny');
  expect(await picker(app).toFolder('tiny')).toEqual(hashesOf({ ...MODEL, 'model-1.safetensors': changed }));
  expect(hub.takeFetched()).toEqual(['model-1.safetensors']);
});

test('no listed path leaves the folder, or collides on a case-blind disk', async ({ app, files, nginx }) => {
  const server = await nginx();
  const paths = ['../up', '/root', 'a/../../b', 'C:\\drive', 'Readme', 'README', 'readme/inner', 'CON'];
  const sources = await Promise.all(paths.map((_, index) => files.random(`${index}`, KiB)));
  const entries = paths.map(
    (path, index) => `<file name="${path}"><url>${server.url(`${index}`)}</url></file>`,
  );
  await app.add(server.url(await files.write('odd.meta4', `<metalink>${entries.join('')}</metalink>`)));
  const saved = await picker(app).toFolder('odd');
  expect(Object.values(saved).sort()).toEqual(sources.map(({ sha256 }) => sha256).sort());
  const tops = Object.keys(saved).map((path) => path.toLowerCase().split('/')[0]);
  expect(new Set(tops).size).toBe(paths.length);
  expect(Object.keys(saved).filter((path) => /(^|\/)(\.\.|con)(\/|$)|[:\\]/i.test(path))).toEqual([]);
});

test('a group three times the storage quota finishes with a folder @long', async ({
  openApp,
  appHost,
  chromium,
  own,
}) => {
  const [shards, shardSize] = [9, 12 * MiB];
  const model = Object.fromEntries(
    Array.from({ length: shards }, (_, index) => [`shard-${index}.bin`, seededBytes(shardSize, index)]),
  );
  const hub = await own(startHub(model));
  const session = await chromium.context.newCDPSession(chromium.context.pages()[0]!);
  const { origin } = new URL(appHost.url);
  const quotaSize = (shards * shardSize) / 3;
  await session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize });
  const app = await openApp();
  expect((await session.send('Storage.getUsageAndQuota', { origin })).quota).toBe(quotaSize);
  // A real folder lies outside the quota, and the tests' stand-in inside it. So files are hashed, not written.
  const written = await app.page.evaluateHandle(() => {
    const hashes: Record<string, string> = {};
    const hashOf = async (parts: Blob[]) => {
      const hash = await crypto.subtle.digest('SHA-256', await new Blob(parts).arrayBuffer());
      return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, '0')).join('');
    };
    FileSystemDirectoryHandle.prototype.getFileHandle = async (name, options) => {
      if (!options?.create) throw new DOMException('', 'NotFoundError');
      const parts: Blob[] = [];
      const createWritable = async () => ({
        write: async (bytes: BlobPart) => parts.push(new Blob([bytes])),
        close: async () => (hashes[name] = await hashOf(parts)),
      });
      return { createWritable, getFile: async () => new File([], name) } as never;
    };
    return hashes;
  });
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  await app.add('hf://acme/tiny');
  await picker(app).chooseFolder();
  await picker(app).start();
  await app.row('tiny').until('saved', 100_000);
  expect(await written.jsonValue()).toEqual(hashesOf(model));
});

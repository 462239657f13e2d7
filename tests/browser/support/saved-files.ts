import { execFileSync } from 'node:child_process';
import { expect, type Page } from '@playwright/test';
import { program } from '../../servers/programs';

/** Waits for a file to be saved through the picker, and copies it out of the browser for other programs to read. */
export async function copyOut(page: Page, name: string, to: string) {
  const savedFile = () =>
    page.evaluateHandle(async (name) => {
      const saved = await (await navigator.storage.getDirectory()).getDirectoryHandle('saved');
      return (await saved.getFileHandle(name)).getFile();
    }, name);
  // The picker makes the file empty, and all its bytes appear at once when the save closes it.
  await expect(async () => {
    const size = await (await savedFile()).evaluate((file) => file.size);
    expect(size, `the size of ${name}`).toBeGreaterThan(0);
  }).toPass({ timeout: 30_000 });
  const file = await savedFile();
  const copying = page.waitForEvent('download', { timeout: 0 });
  await file.evaluate((file) => {
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement('a'), { href, download: file.name }).click();
  });
  await (await copying).saveAs(to);
  return to;
}

/** Puts a file in the folder that the picker will give. */
export function putInFolder(page: Page, path: string, content: string) {
  return page.evaluate(
    async ([path, content]) => {
      const names = `folder/${path}`.split('/');
      let folder = await navigator.storage.getDirectory();
      for (const name of names.slice(0, -1)) folder = await folder.getDirectoryHandle(name, { create: true });
      const writable = await (await folder.getFileHandle(names.at(-1)!, { create: true })).createWritable();
      await writable.write(content);
      await writable.close();
    },
    [path, content] as const,
  );
}

/** Throws unless `unzip` is content. */
export function unzip(...args: string[]) {
  const env = { ...process.env, LC_ALL: 'C.UTF-8' };
  return execFileSync(program('unzip'), args, { env, maxBuffer: 2 ** 28 });
}

/** The entries' names, after `unzip -t` has checked every one. */
export function testedEntries(zip: string) {
  unzip('-tq', zip);
  return unzip('-Z1', zip).toString().trimEnd().split('\n');
}

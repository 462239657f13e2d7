import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/**
 * Runs in the page. The real pickers need a `Desktop`, so for most tests these hand out real handles in the origin-private file
 * system: a saved file lands in `saved/`, and the chosen folder is `folder/`.
 */
export function replacePickers(pickers: 'opfs' | 'missing') {
  if (pickers === 'missing') {
    for (const name of ['showSaveFilePicker', 'showDirectoryPicker']) Reflect.deleteProperty(window, name);
    return;
  }
  const folder = async (name: string) =>
    (await navigator.storage.getDirectory()).getDirectoryHandle(name, { create: true });
  Object.assign(window, {
    showDirectoryPicker: () => folder('folder'),
    showSaveFilePicker: async ({ suggestedName = 'unnamed' } = {}) =>
      (await folder('saved')).getFileHandle(suggestedName, { create: true }),
  });
}

/** A Playwright or Puppeteer page. */
interface Evaluator {
  evaluate(script: string): Promise<unknown>;
}

const HASHER = readFileSync(
  createRequire(import.meta.url).resolve('hash-wasm/dist/sha256.umd.min.js'),
  'utf8',
);

/** Runs in the page. */
async function hashFolder(name: string, hasher: import('hash-wasm').IHasher) {
  const hashes: Record<string, string> = {};
  const walk = async (folder: FileSystemDirectoryHandle, prefix: string) => {
    for await (const entry of folder.values()) {
      if (entry.kind === 'directory') await walk(entry, `${prefix}${entry.name}/`);
      else {
        const file = await entry.getFile();
        hasher.init();
        for (let at = 0; at < file.size; at += 2 ** 23)
          hasher.update(new Uint8Array(await file.slice(at, at + 2 ** 23).arrayBuffer()));
        hashes[prefix + entry.name] = hasher.digest();
      }
    }
  };
  await walk(await (await navigator.storage.getDirectory()).getDirectoryHandle(name, { create: true }), '');
  return hashes;
}

/** The SHA-256 of every file that was saved through a picker, by its path. */
export async function pickedHashes(page: Evaluator, place: 'saved' | 'folder') {
  const script = `(async () => { ${HASHER}; return (${hashFolder})('${place}', await hashwasm.createSHA256()); })()`;
  return (await page.evaluate(script)) as Record<string, string>;
}

/** Runs in the page. Its folders then ignore case and keep the first spelling, as those of Windows and macOS do. */
export function ignoreCase() {
  const folders = FileSystemDirectoryHandle.prototype;
  for (const method of ['getFileHandle', 'getDirectoryHandle', 'removeEntry'] as const) {
    const original = folders[method];
    async function blind(this: FileSystemDirectoryHandle, name: string, options?: object) {
      let spelling = name;
      for await (const other of this.keys()) if (other.toLowerCase() === name.toLowerCase()) spelling = other;
      const handle = await Reflect.apply(original, this, [spelling, options]);
      return handle && Object.defineProperty(handle, 'name', { value: name });
    }
    Object.assign(folders, { [method]: blind });
  }
}

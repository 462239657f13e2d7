// Packs dist/extension as the ZIP that each browser's store takes.
import { TextReader, Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { manifestFor } from '../src/hosts/extension/manifest';

const [built = 'dist/extension', out = 'dist'] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync(path.join(built, 'manifest.json'), 'utf8'));
const files = readdirSync(built, { recursive: true, encoding: 'utf8' }).filter(
  (name) => name !== 'manifest.json' && !name.startsWith('_') && statSync(path.join(built, name)).isFile(),
);

for (const browser of ['chromium', 'firefox'] as const) {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { dataDescriptor: false });
  await zip.add('manifest.json', new TextReader(JSON.stringify(manifestFor(version, [browser]), null, 2)));
  for (const name of files.sort())
    await zip.add(
      name.replaceAll(path.sep, '/'),
      new Uint8ArrayReader(new Uint8Array(readFileSync(path.join(built, name)))),
    );
  const packed = path.join(out, `keepbytes-${browser}.zip`);
  writeFileSync(packed, await zip.close());
  console.log(packed);
}

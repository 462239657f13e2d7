import { readFileSync } from 'node:fs';
import path from 'node:path';
import { builtApp, builtExtension } from '../servers/app';
import { ROOT } from '../servers/programs';
import { expect, test } from './support';

const read = (folder: string, name: string) => readFileSync(path.join(folder, name));

test('each build carries the notices of what it bundles, and the extension a store’s icon', () => {
  for (const folder of [builtApp(), builtExtension()]) {
    expect(String(read(folder, 'LICENSES.md'))).toMatch(/## mediabunny .*Mozilla Public License/s);
    expect(String(read(folder, 'LICENSES-worker.md'))).toMatch(/## tough-cookie .*Redistribution and use/s);
  }
  expect(String(read(ROOT, 'dist/server/LICENSES.md'))).toContain('## valibot');
  const { icons } = JSON.parse(String(read(builtExtension(), 'manifest.json')));
  const icon = read(builtExtension(), icons[128]);
  expect([icon.readUInt32BE(16), icon.readUInt32BE(20)]).toEqual([128, 128]);
});

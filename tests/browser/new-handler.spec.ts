import { execFile } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { serveStatic } from '../servers/app';
import { ROOT } from '../servers/programs';
import { sendBytes, sendJson, startScripted } from '../servers/scripted';
import { expect, KiB, seededBytes, sha256, test } from './support';
import { exampleIn } from './support/docs';
import { picker } from './support/hosts';

const THROWING = `{ name: 'Brittle', schemes: ['brittle'], request: () => { throw new Error('it snapped'); } }`;

test('the manual’s handler works as written, and one that throws fails only its own download', async ({
  files,
  openApp,
  own,
}) => {
  for (const name of [
    'src',
    'scripts',
    'LICENSE',
    'public',
    'index.html',
    'vite.config.ts',
    'tsconfig.json',
    'package.json',
  ])
    cpSync(path.join(ROOT, name), path.join(files.root, name), { recursive: true });
  symlinkSync(path.join(ROOT, 'node_modules'), path.join(files.root, 'node_modules'));
  await files.write('src/handlers/sites/python-index.ts', exampleIn('reference/handlers.md', 'ts'));
  const registry = readFileSync(path.join(ROOT, 'src/handlers/registry.ts'), 'utf8');
  await files.write(
    'src/handlers/registry.ts',
    `import { pythonIndex } from './sites/python-index';\n${registry.replace('web,', `pythonIndex, ${THROWING}, web,`)}`,
  );
  await promisify(execFile)(path.join(ROOT, 'node_modules/.bin/vite'), ['build'], { cwd: files.root });

  const wheel = seededBytes(100 * KiB);
  const listed = {
    filename: 'tool-1.0.whl',
    url: '../../files/tool-1.0.whl',
    hashes: { sha256: sha256(wheel) },
  };
  const index = await own(
    startScripted(
      (request, response) =>
        request.headers.accept === 'application/vnd.pypi.simple.v1+json'
          ? sendJson(response, { name: 'tool', files: [listed] })
          : sendBytes(request, response, wheel),
      { cors: true },
    ),
  );
  const app = await openApp((await own(serveStatic(path.join(files.root, 'dist/app')))).url);
  await app.add(['brittle://host/glass.bin', `${index.origin}/simple/tool/`]);
  expect(await picker(app).toFolder('tool')).toEqual({ 'tool-1.0.whl': sha256(wheel) });
  expect(await app.row('tool').proof()).toBe('verified');
  await app.row('glass.bin').until('blocked');
  await expect(app.row('glass.bin').item).toContainText(/The Brittle handler.*it snapped/);
});

// Each rule on what a folder may use is shown to fail, since a later block of a configuration can undo one unseen.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ESLint } from 'eslint';
import { expect, onTestFinished, test } from 'vitest';
import cruiser from '../../.dependency-cruiser.js';

const ROOT = path.resolve(import.meta.dirname, '../..');
const PORTABLE =
  'lib model formats text engine net handlers jobs/site jobs/video save storage storage/memory app'.split(
    ' ',
  );
const USES = ['document', 'window', 'navigator', 'fetch', 'setTimeout', 'indexedDB', 'chrome'];
const eslint = new ESLint({ cwd: ROOT });

async function forbiddenIn(folder: string) {
  const uses = [...USES, 'Math.random', 'Date.now'];
  const filePath = path.join(ROOT, 'src', folder, 'sample.ts');
  const [result] = await eslint.lintText(uses.map((use) => `void ${use};`).join('\n'), { filePath });
  return result.messages.flatMap(({ ruleId, line }) =>
    ruleId?.startsWith('no-restricted') ? uses[line - 1] : [],
  );
}

test.each(PORTABLE)('%s may not use its platform', async (folder) => {
  expect(await forbiddenIn(folder)).toEqual([...USES, 'Math.random', 'Date.now']);
});

test.each([
  ['ui', ['indexedDB', 'chrome']],
  ['storage/idb', ['chrome']],
  ['hosts/web', ['chrome']],
  ['hosts/extension', []],
])('%s is forbidden only %j', async (folder, forbidden) => {
  expect(await forbiddenIn(folder)).toEqual(forbidden);
});

/** For each import rule, a file and an import of its that breaks it. */
const BREACHES = {
  'lib-imports': ['lib/a', 'model/b'],
  'model-imports': ['model/a', 'formats/b'],
  'formats-imports': ['formats/a', 'engine/b'],
  'text-imports': ['text/a', 'formats/b'],
  'storage-imports': ['storage/a', 'engine/b'],
  'engine-imports': ['engine/a', 'jobs/b'],
  'net-imports': ['net/a', 'engine/queue/b'],
  'handlers-imports': ['handlers/a', 'net/b'],
  'jobs-imports': ['jobs/a', 'save/b'],
  'save-imports': ['save/a', 'jobs/site/b'],
  'app-imports': ['app/a', 'hosts/b'],
  'ui-imports': ['ui/a', 'save/b'],
  'engine-queue-imports': ['engine/queue/a', 'engine/commands/b'],
  'engine-transfer-imports': ['engine/transfer/a', 'engine/queue/b'],
  'engine-verify-imports': ['engine/verify/a', 'engine/transfer/b'],
  'engine-ingest-imports': ['engine/ingest/a', 'engine/verify/b'],
  'engine-stored-imports': ['engine/stored/a', 'engine/ingest/b'],
  'engine-read-imports': ['engine/read/a', 'engine/stored/b'],
  'engine-http-imports': ['engine/http/a', 'engine/stored/b'],
  'platform-only-from-hosts': ['app/c', 'storage/idb/b'],
  'no-cycles': ['hosts/a', 'hosts/a'],
  'node-modules-only-in-node': ['app/d', 'node:fs'],
};

test('each import rule fails on an import that breaks it', () => {
  const root = mkdtempSync(path.join(tmpdir(), 'keepbytes-layers-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  function write(name: string, text: string) {
    mkdirSync(path.dirname(path.join(root, 'src', name)), { recursive: true });
    writeFileSync(path.join(root, 'src', `${name}.ts`), text);
  }
  for (const [from, to] of Object.values(BREACHES)) {
    const isFile = !to.startsWith('node:');
    if (isFile) write(to, 'export {};');
    write(from, `import '${isFile ? `./${path.posix.relative(path.posix.dirname(from), to)}` : to}';`);
  }

  const config = path.join(ROOT, '.dependency-cruiser.js');
  const program = path.join(ROOT, 'node_modules/.bin/depcruise');
  const report = execFileSync(program, ['src', '-c', config, '-T', 'json'], { cwd: root, encoding: 'utf8' });
  const broken = JSON.parse(report).summary.violations.map(({ rule, from }) => [
    rule.name,
    rule.severity,
    from,
  ]);
  expect(broken.sort()).toEqual(
    cruiser.forbidden.map(({ name }) => [name, 'error', `src/${BREACHES[name][0]}.ts`]).sort(),
  );
});

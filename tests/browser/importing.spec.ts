import { expect } from './support';
import { test } from './support/shared-browser';

test('a spreadsheet’s table, an aria2 file and a range are imported, and saved under their names', async ({
  app,
  files,
  nginx,
}) => {
  const names = ['annual report é.pdf', 'plain.bin', 'part09.bin', 'part10.bin'];
  const [report, plain, ...parts] = await Promise.all(names.map((name) => files.random(name, 5000)));
  const server = await nginx();
  const table = `\ufeffTitle\tLink\r\nReport\t${server.url(report.name)}\r\n`;
  const aria2 = `${server.url(plain)}\n  out=renamed.bin\n  checksum=sha-256=${plain.sha256}\n  split=4\n${server.url('part[09-10].bin')}`;
  const picker = app.page.getByLabel('Import');
  await picker.setInputFiles({
    name: 'table.txt',
    mimeType: 'text/plain',
    buffer: Buffer.from(table, 'utf16le'),
  });
  expect(await app.row(report).save()).toBe(report.sha256);
  await picker.setInputFiles({ name: 'list', mimeType: 'text/plain', buffer: Buffer.from(aria2) });
  await expect(app.page.getByText('These aria2 options were ignored: split.')).toBeVisible();
  expect(await app.row('renamed.bin').save()).toBe(plain.sha256);
  expect(await app.row('renamed.bin').proof()).toBe('verified');
  for (const part of parts) expect(await app.row(part).save()).toBe(part.sha256);
});

test('what cannot be imported is refused with its cause', async ({ app }) => {
  await app.page.getByLabel('Import').setInputFiles({
    name: 'links.xlsx',
    mimeType: 'application/zip',
    buffer: Buffer.from('PK\x03\x04\0\0'),
  });
  await expect(app.page.getByText('links.xlsx is not a text file')).toBeVisible();
  await app.add('http://127.0.0.1:1/[1-100001]');
  await expect(app.page.getByText('more than 100,000 links')).toBeVisible();
  await expect(app.rows).toHaveCount(0);
});

test('a refused file among several is named, and the others are read', async ({ app, nginx }) => {
  const server = await nginx();
  const texts = {
    'one.txt': server.url('a.bin'),
    'two.txt': 'Nothing here',
    'three.txt': server.url('c.bin'),
  };
  await app.button('Options').click();
  await app.page.getByLabel('Add paused').check();
  await app.page.getByLabel('Import').setInputFiles(
    Object.entries(texts).map(([name, text]) => ({
      name,
      mimeType: 'text/plain',
      buffer: Buffer.from(text),
    })),
  );
  await app.row('a.bin').until('paused');
  await app.row('c.bin').until('paused');
  await expect(app.page.getByRole('alert')).toContainText('two.txt holds no links');
});

test.describe('with the relay', () => {
  test.use({ keepbytes: { flags: ['--allow-host', '127.0.0.1'] } });

  test('a command copied as cURL brings its cookie, and not its range', async ({ app, files, nginx }) => {
    const file = await files.random('members.bin', 300_000);
    const server = await nginx({ cors: 'none', server: 'if ($cookie_id != 42) { return 403; }' });
    await app.add(`curl '${server.url(file)}' \\\n  -H 'Range: bytes=100-' \\\n  -b 'id=42'`);
    expect(await app.row(file).save()).toBe(file.sha256);
  });
});

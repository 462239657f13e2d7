import path from 'node:path';
import { decoded, makeStream } from '../servers/streams';
import { expect } from './support';
import { copyOut } from './support/saved-files';
import { test } from './support/shared-browser';

test('an encrypted video over https becomes one MP4 with the same frames and sound', async ({
  app,
  files,
  nginx,
}) => {
  await makeStream(files.root, 'talk', { encrypted: true });
  const link = (await nginx({ tls: true })).url('talk/index.m3u8');
  expect(link).toMatch(/^https:/);
  await app.add(link);
  const row = app.row('talk.mp4');
  await row.until('complete', 30_000);
  await row.press('Save');
  await row.until('saved');
  const file = await copyOut(app.page, 'talk.mp4', test.info().outputPath('talk.mp4'));
  expect(await decoded(file)).toEqual(await decoded(path.join(files.root, 'talk/index.m3u8')));
});

import { expect, test } from 'vitest';
import { stateOfGroup } from '../../src/model/jobs/group';
import { H, page, startRig } from './reap/crawl-rig';

const index = (...names) => ({
  body: `<html><head><title>Index of /files</title></head><body><pre>${['../', ...names].map((name) => `<a href="${name}">${name}</a>`).join('\n')}</pre></body></html>`,
});
const file = { body: 'Some text.', type: 'text/plain', etag: '"1"' };

test('one refresh reads the stored link of a site and of a collection, also after a restart', async () => {
  const served = {
    '/site/': page('a.txt', 'never.txt', 'broken.txt'),
    '/site/a.txt': file,
    '/files/': index('a.txt', 'b.txt'),
    '/files/a.txt': file,
  };
  const rig = await startRig((path) => served[path]);
  const site = await rig.begin('/site/', { never: ['never.txt'] });
  await rig.result(site);
  const { id, name, link, files } = await rig.commands().expand({ link: { url: `${H}/files/` } });
  const selection = { declined: ['b.txt'] };
  await rig.commands().addGroup({ id, name, link, selection, files: files.slice(0, 1) });

  await rig.restart();
  served['/site/a.txt'] = { ...file, body: 'Other text.', etag: '"2"' };
  served['/files/'] = index('a.txt', 'b.txt', 'c.txt');
  await rig.commands().refresh({ id: site });
  expect(await rig.result(site)).toMatchObject({
    run: 2,
    outcomes: { '/site/a.txt': 'changed', '/site/never.txt': 'pattern' },
  });
  const listed = await rig.commands().refresh({ id });
  expect(listed.files.map(({ path }) => path)).toEqual(['a.txt', 'b.txt', 'c.txt']);

  expect(await rig.commands().leftOut({ id })).toEqual([{ name: 'b.txt', reason: 'declined' }]);
  expect(await rig.commands().leftOut({ id: site })).toMatchObject([
    { name: `${H}/site/broken.txt`, reason: 'failed', problem: { kind: 'not-found' } },
    { name: `${H}/site/never.txt`, reason: 'pattern' },
  ]);
  await rig.stop();
});

test('pause, resume and remove reach every kind of job', async () => {
  const rig = await startRig(() => ({ status: 429, retryAfter: '1' }));
  const states = async () => (await rig.storage.groups()).map(stateOfGroup);
  const site = await rig.begin('/');
  await rig.commands().addGroup({ id: 'set', name: 'set', files: [{ url: `${H}/a.bin` }] });

  await rig.commands().pause({ targets: 'all' });
  expect(await states()).toEqual(['paused', 'paused']);
  await rig.commands().resume({ targets: { groups: [site, 'set'] } });
  expect(await states()).not.toContain('paused');
  await rig.commands().remove({ targets: { groups: [site, 'set'] } });
  expect([await states(), await rig.storage.sites.reaps(), await rig.storage.keys()]).toEqual([[], [], []]);
  await expect(rig.commands().refresh({ id: site })).rejects.toThrow('unusable-entry');
  await rig.stop();
});

test('a site that is held at a large file names it, and goes on once that file does', async () => {
  const large = { body: 'x'.repeat(2 ** 20 + 1), type: 'application/octet-stream', etag: '"1"' };
  let isRefused = true;
  const rig = await startRig((path, { followsPages }) => {
    if (path !== '/large.dat') return path === '/' ? page('large.dat') : undefined;
    // The crawl's own request is answered, and those of the file's download are not.
    return isRefused && followsPages !== undefined ? { status: 403 } : large;
  });
  await rig.begin('/');
  expect(await rig.result()).toMatchObject({
    state: 'blocked',
    problem: { kind: 'forbidden' },
    heldAt: 'large.dat',
  });
  isRefused = false;
  await rig.commands().resume({ targets: { keys: [`${H}/large.dat`] } });
  await rig.until(async () => (await rig.reap()).status.state === 'complete');
  expect((await rig.reap()).heldAt).toBeUndefined();
  await rig.stop();
});

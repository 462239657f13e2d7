import { describe, expect, test } from 'vitest';
import {
  honest,
  NEW_VERSION,
  NO_VALIDATORS,
  withoutRanges,
  type Behaviour,
} from '../servers/faults-behaviour';
import { PICTURE, zipOf } from '../servers/faults-content';
import { World } from './world';

const PAGE = '<!DOCTYPE html><html><head><title>Hello</title></head><body><p>Please wait</p></body></html>';
const POINTER = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 123456\n`;
const BYTES = 'application/octet-stream';

type Host = (body: Buffer, type: string) => Behaviour;
const disk: Host = (body, type) => honest(body, { 'content-type': type });
/** As GitHub's raw files come. */
const undated: Host = (body, type) => honest(body, { 'content-type': type, 'last-modified': undefined });
const script: Host = (body, type) => withoutRanges(body, { 'content-type': type, ...NO_VALIDATORS });
/** A script that dates each reply with the present. */
const framework: Host = (body, type) => (asked) =>
  withoutRanges(body, {
    'content-type': type,
    etag: 'W/"1"',
    'last-modified': new Date(asked.now).toUTCString(),
  })(asked);

const attaching: Host = (body, type) =>
  withoutRanges(body, { 'content-type': type, 'content-disposition': 'attachment', ...NO_VALIDATORS });

type Case = [name: string, host: Host, type: string, body: string | Buffer];

const FILES: Case[] = [
  ['.babelrc', undated, 'text/plain', '{"presets":["env"]}'],
  ['composer.lock', undated, 'text/plain', '{"packages":[]}'],
  ['en.json', undated, 'text/plain', '{"error":"Something went wrong"}'],
  ['App.csproj', undated, 'text/plain', '<?xml version="1.0"?><Project/>'],
  ['fail.sh', undated, 'text/plain', 'echo error >&2\n'],
  ['App.vue', undated, 'text/plain', '<script>export default {}</script>'],
  ['Row.svelte', disk, BYTES, '<script>let name;</script>\n<p>{name}</p>'],
  ['README.md', undated, 'text/plain', `${'<!-- Licence -->\n'.repeat(200)}# Title`],
  ['paths.pth', disk, BYTES, '../src\n'],
  ['empty.dat', disk, 'text/html', ''],
  ['disk.vmdk', disk, BYTES, '# Disk DescriptorFile\nversion=1\n'],
  ['photo.jpg', disk, 'image/png', PICTURE],
  ['photo.unknown', disk, BYTES, PICTURE],
  ['backup.zip.001', disk, BYTES, zipOf(5000).subarray(0, 3000)],
  ['backup.zip.002', disk, BYTES, PICTURE],
  ['last-part.zip', disk, BYTES, zipOf(5000).subarray(3000)],
  ['commented.zip', script, BYTES, zipOf(5000, 'c'.repeat(0xffff))],
  ['padded.zip', script, BYTES, Buffer.concat([zipOf(5000), Buffer.alloc(900)])],
  ['extracts-itself.zip', disk, BYTES, Buffer.concat([Buffer.from('MZ\0\0'), zipOf(5000)])],
  ['gifs.tar', disk, BYTES, Buffer.from(`${'GIF89a/'.padEnd(257, '\0')}ustar`.padEnd(1024, '\0'))],
  ['blank.img', disk, BYTES, Buffer.alloc(300_000)],
  ['system-area.iso', disk, BYTES, Buffer.concat([Buffer.alloc(32_768), Buffer.from('\x01CD001')])],
  ['empty.bin', script, BYTES, ''],
  ['small.bin', script, BYTES, 'hello'],
  ['install.sh', script, 'text/html', '#!/bin/sh\necho hello\n'],
  ['items', script, 'application/json', '{"items":[1,2],"error":null}'],
  ['places.geojson', framework, 'application/json', '{"features":[]}'],
  ['scene.gltf', framework, 'model/gltf+json', '{"asset":{"version":"2.0"}}'],
  ['index.html', framework, 'text/html', PAGE],
];

/** Only the header that says so makes these the file. */
const ATTACHED: Case[] = [
  ['table.csv', attaching, 'text/html', 'id,error\n1,<b>none</b>\n'],
  ['template.tpl', attaching, 'text/html', PAGE],
];

const STAND_INS: Case[] = [
  ['data.zip', script, 'application/zip', '{"code":4012,"msg":"try later"}'],
  ['data.zip', script, 'text/html', ''],
  ['data.zip', script, 'text/html; charset=utf-16', Buffer.from(`\ufeff${PAGE}`, 'utf16le')],
  ['data.zip', script, 'text/html', 'The limit for today is reached. '.repeat(1000)],
  ['data.7z', disk, BYTES, 'Bitte warten Sie eine Stunde.'],
  ['disk.iso', disk, BYTES, 'The mirror has moved. '.repeat(2000)],
  ['data.rar', disk, BYTES, Buffer.from('b4edcef320cfc2d4d8cfded6c6', 'hex')],
  ['talk.mp4', script, 'video/mp4', 'Come back tomorrow'],
  ['talk.mp4', disk, BYTES, PICTURE],
  ['paper.zip', disk, BYTES, '%PDF-1.4\n'],
  ['empty.zip', disk, BYTES, ''],
  ['model.safetensors', undated, BYTES, POINTER],
  ['table.csv', undated, 'text/plain', POINTER],
  ['table.csv', framework, 'application/json', '{"error":"Rate limit"}'],
  ['table.csv', disk, 'application/json', '{"error":"Rate limit"}'],
  ['reads.fastq', framework, 'text/plain', 'Access denied'],
  ['reads.fastq', disk, 'text/plain', PAGE],
  ['reads.fastq', script, 'text/plain', '<script>location="/login"</script>'],
  ['reads.fastq', script, BYTES, `<?xml version="1.0"?><!-- a --> <!-- b -->${PAGE}`],
  ['get.php', script, 'application/json', '{"status":"error","message":"Bad token"}'],
  ['Xk3pQ9', script, 'application/json', '{"success":false,"reason":"Gone"}'],
];

describe.each([
  ['exposed', {}],
  ['hidden', { hidden: true }],
  ['relayed', { relayed: true }],
])('with headers %s', (_, wire) => {
  async function fetched(...[name, host, type, body]: Case) {
    const url = `http://a/${name}`;
    const world = new World(1, { servers: { a: host(Buffer.from(body), type) }, ...wire });
    await world.start();
    await world.perform((commands) => commands.add({ files: [{ url }] }));
    return { download: await world.settle(url, 60_000), stored: world.disk.fileOf(url) };
  }

  test.each('hidden' in wire ? FILES : [...FILES, ...ATTACHED])('%s is the file', async (...file) => {
    const { download, stored } = await fetched(...file);
    expect(download.problem).toBeUndefined();
    expect(download.proof).toBe('consistent');
    expect(stored).toEqual(Buffer.from(file[3]));
  });

  test('a disk image of nothing but zeros asks', async () => {
    const { download } = await fetched('disk.iso', disk, BYTES, Buffer.alloc(300_000));
    expect(download.problem).toEqual({ kind: 'no-end', blank: true });
  });

  describe.each([
    ['a script', script, 'Bis bald'],
    ['a stored file', disk, 'Bis bald'],
    ['an empty file', disk, ''],
  ])('a short text from %s, in place of a much larger version,', (_, host, notice) => {
    const [key, TABLE] = ['http://a/table.csv', Buffer.from('1,2\n'.repeat(8000))];
    const asks = notice ? { kind: 'error-instead', text: notice } : { kind: 'other-kind' };
    async function replaced(free: boolean) {
      const world = new World(1, { servers: { a: disk(TABLE, 'text/csv') }, ...wire });
      await world.start();
      const run = async (name: string, input: object) => {
        await world.perform((commands) => commands[name](input));
        await world.time.runUntil(() => false, 60_000);
        return world.settle(key, 1);
      };
      await run('add', { files: [{ url: key }] });
      if (free) await run('saved', { files: [{ key, generation: 0 }], free });
      const serve = host(Buffer.from(notice), 'text/plain');
      world.wire.servers.a = host === disk ? honest(Buffer.from(notice), NEW_VERSION) : serve;
      return { world, run };
    }

    test.each([
      ['add', { files: [{ url: key }] }],
      ['addGroup', { id: 'g', name: 'g', files: [{ url: key, formerSize: TABLE.length }] }],
    ])('is taken for a saved file only on the user’s word, after %s', async (command, input) => {
      const { world, run } = await replaced(true);
      if (command === 'add') await run('startOver', { key });
      else await world.perform((commands) => commands.remove({ targets: 'all' }));
      expect(await run(command, input)).toMatchObject({ state: 'blocked', problem: asks, stored: [] });
      expect(await run('overrule', { key })).toMatchObject({ state: 'complete', total: notice.length });
      expect(world.disk.fileOf(key).toString()).toBe(notice);
    });

    test('replaces no stored bytes, and is not called a newer version', async () => {
      const { world, run } = await replaced(false);
      const { problem } = await run('add', { files: [{ url: key }] });
      if (problem || (host === disk && notice)) expect(problem).toMatchObject({ instead: asks });
      expect((await run('compare', { key })).state).not.toBe('complete');
      expect(world.disk.fileOf(key)).toEqual(TABLE);
    });
  });

  test.each(STAND_INS)('stand-in %#, for %s, is named and not stored', async (...standIn) => {
    const { download } = await fetched(...standIn);
    expect(download.problem?.kind).toMatch(/^((page|error)-instead|other-kind)$/);
    expect(download.stored).toEqual([]);
  });
});

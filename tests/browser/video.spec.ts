import { copyFile, readFile, rename, truncate, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { decoded, framesOf, makeDash, makeStream, rewrite, streamsOf, unpackDash } from '../servers/streams';
import { expect, type App } from './support';
import { copyOut } from './support/saved-files';
import { test } from './support/shared-browser';

/** Saves the video once it is complete, and returns the path of a copy. */
async function saved(app: App, name: string) {
  const row = app.row(`${name}.mp4`);
  await row.until('complete', 30_000);
  await row.press('Save');
  await row.until('saved');
  return copyOut(app.page, `${name}.mp4`, test.info().outputPath(`${name}.mp4`));
}

const isSegment = ({ path }: { path: string }) => path.includes('.ts');

const KINDS = {
  transport: {},
  fragments: { args: '-hls_segment_type fmp4' },
  ranges: { args: '-hls_flags single_file' },
  'ranged-fragments': { args: '-hls_segment_type fmp4 -hls_flags single_file' },
  encrypted: { encrypted: true },
};

test('each kind of stream becomes one MP4 with the same frames and sound', async ({ app, files, nginx }) => {
  const server = await nginx({
    server: 'location = /transport/watch { absolute_redirect off; return 302 /transport/deep/list; }',
  });
  for (const [name, options] of Object.entries(KINDS)) await makeStream(files.root, name, options);
  // A name that says nothing, and links that are relative to where the redirect ends.
  const text = await readFile(path.join(files.root, 'transport/index.m3u8'), 'utf8');
  await files.write(
    'transport/deep/list',
    `\ufeff${text.replace(/^index/gm, '../index')}`.replaceAll('\n', '\r\n'),
  );
  const links = Object.keys(KINDS).map((name) => `${name}/${name === 'transport' ? 'watch' : 'index.m3u8'}`);
  await app.add(links.map((link) => server.url(link)));
  for (const name of Object.keys(KINDS).reverse()) {
    const file = await saved(app, name);
    expect(await decoded(file), name).toEqual(await decoded(path.join(files.root, name, 'index.m3u8')));
    expect(await framesOf(file, '-ss 2.5'), `${name} seeks`).toEqual((await framesOf(file)).slice(25));
    await app.row(`${name}.mp4`).remove();
  }
  await expect(app.rows).toHaveCount(0);
});

test('a DASH video is the same row, and one with a segment gone can be saved anyway', async ({
  app,
  files,
  nginx,
}) => {
  const packetsOf = async (file: string) => (await streamsOf(file, '-c copy')).map(({ hashes }) => hashes);
  const [pictures, sound] = await packetsOf(await unpackDash(await makeDash(files.root, 'whole')));
  const server = await nginx({
    server: 'location /holed/ { rewrite stream0-00002 /gone break; rewrite ^/holed(.*) /whole$1 break; }',
  });
  await app.add(['whole', 'holed'].map((name) => server.url(`${name}/index.mpd`)));
  expect(await packetsOf(await saved(app, 'whole'))).toEqual([pictures, sound]);
  const row = app.row('holed.mp4');
  await row.until('blocked');
  await expect(row.item).toContainText('It has no pictures from 0:01 to 0:02.');
  await app.page.screenshot({ path: test.info().outputPath('notes.png') });
  await row.press('Save anyway');
  const copy = () => copyOut(app.page, 'holed.mp4', test.info().outputPath('holed.mp4')).then(packetsOf);
  await expect(async () => expect(await copy()).toEqual([pictures!.toSpliced(10, 10), sound])).toPass();
});

test('a discontinuity may restart the clock and change the size', async ({ app, files, nginx }) => {
  const server = await nginx();
  for (const [name, args] of [
    ['joined', ''],
    ['spliced', '-hls_segment_type fmp4'],
  ] as const) {
    const parts = [
      await makeStream(files.root, `${name}/a`, { seconds: 2, args }),
      await makeStream(files.root, `${name}/b`, { seconds: 2, size: '64x48', args }),
    ];
    const lists = await Promise.all(
      parts.map(async (part, index) =>
        (await readFile(part, 'utf8'))
          .match(/^(#EXTINF|#EXT-X-MAP|index).*/gm)!
          .map((line) => line.replace(/index|init/, `${'ab'[index]}/$&`))
          .join('\n'),
      ),
    );
    await files.write(
      `${name}/index.m3u8`,
      `#EXTM3U\n${lists.join('\n#EXT-X-DISCONTINUITY\n')}\n#EXT-X-ENDLIST`,
    );
    await app.add(server.url(`${name}/index.m3u8`));
    const [a, b] = await Promise.all(parts.map(decoded));
    expect(await decoded(await saved(app, name))).toEqual({
      frames: [...a!.frames, ...b!.frames],
      samples: a!.samples + b!.samples,
      lead: a!.lead,
    });
  }
});

test('a choice of qualities, with separate sound and subtitles', async ({ app, files, nginx }) => {
  await makeStream(files.root, 'talk', {
    args: `-map 0 -map 0 -map 1 -map 1 -s:v:0 48x32 -b:v:0 20k -b:v:1 80k -filter:a:1 atrim=0:3 -master_pl_name master.m3u8
      -var_stream_map "v:0,agroup:a v:1,agroup:a a:0,agroup:a,language:en,default:yes a:1,agroup:a,language:de"`,
    output: 'v%v.m3u8',
  });
  const header = 'WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:900000,LOCAL:00:00:00.000\n\n';
  const cue = '00:01.000 --> 00:03.000\nHello\n';
  await files.write('talk/0.vtt', header + cue);
  await files.write('talk/1.vtt', `${header}${cue}\n00:03.000 --> 00:04.000\nBye\n`);
  await files.write('talk/text.m3u8', '#EXTM3U\n#EXTINF:2,\n0.vtt\n#EXTINF:2,\n1.vtt\n#EXT-X-ENDLIST');
  await rewrite(
    path.join(files.root, 'talk/master.m3u8'),
    (text) =>
      `${text.replaceAll(',AUDIO=', ',SUBTITLES="s",AUDIO=')}
      #EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="English",LANGUAGE="en",URI="text.m3u8"`,
  );
  const server = await nginx();
  await app.add(server.url('talk/master.m3u8'));
  await expect(app.page.getByRole('radio', { name: /^64p.*about/ })).toBeChecked();
  expect(server.requests().filter(isSegment)).toEqual([]);
  await app.page.screenshot({ path: test.info().outputPath('choice.png') });
  await app.page.getByRole('radio', { name: '(de)' }).check();
  await app.button('Download video').click();
  const row = app.row('talk.mp4');
  await row.until('complete');
  await expect(app.rows).toHaveCount(1);
  await row.press('Save');
  await row.until('saved');
  expect(Object.keys(await app.folderHashes()).sort()).toEqual(['talk.en.vtt', 'talk.mp4']);
  const inFolder = (name: string) =>
    app.page.evaluate(async (name) => {
      const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('folder');
      return [...new Uint8Array(await (await (await folder.getFileHandle(name)).getFile()).arrayBuffer())];
    }, name);
  const film = await files.write('saved.mp4', Buffer.from(await inFolder('talk.mp4')));
  const source = await files.write(
    'talk/chosen.m3u8',
    '#EXTM3U\n#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="de",URI="v3.m3u8"\n#EXT-X-STREAM-INF:BANDWIDTH=1,AUDIO="a"\nv1.m3u8\n',
  );
  expect(await decoded(film.path)).toEqual(await decoded(source.path));
  // The video's first timestamp is 1.58 s, and the cues' clock starts at 10 s.
  expect(String(Buffer.from(await inFolder('talk.en.vtt')))).toMatch(
    /^WEBVTT\n\n00:00:09.4\d\d --> 00:00:11.4\d\d\nHello\n\n00:00:11.4\d\d --> 00:00:12.4\d\d\nBye\n$/,
  );
});

test('a missing, short or wrong segment is named, and taken once it is mended', async ({
  app,
  files,
  nginx,
}) => {
  const faults: Record<string, [RegExp, (file: string) => Promise<unknown>]> = {
    missing: [/index2\.ts.*not|index2\.ts.*no /is, (file) => rename(file, `${file}.away`)],
    short: [/Segment 3 of 4 is cut short/, (file) => truncate(file, 188 * 20)],
    swapped: [/Segment 3 of 4 does not follow/, (file) => copyFile(file.replace('2.ts', '0.ts'), file)],
    noise: [/Segment 3 of 4 is not a piece/, (file) => writeFile(file, Buffer.alloc(5000, 7))],
  };
  const server = await nginx();
  const segmentOf = (name: string) => path.join(files.root, name, 'index2.ts');
  const source = await makeStream(files.root, 'whole');
  for (const [name, [, spoil]] of Object.entries(faults)) {
    await makeStream(files.root, name);
    await spoil(segmentOf(name));
  }
  await app.add(Object.keys(faults).map((name) => server.url(`${name}/index.m3u8`)));
  for (const [name, [words]] of Object.entries(faults)) {
    await app.row(`${name}.mp4`).until('blocked');
    await expect(app.row(`${name}.mp4`).item).toContainText(words);
  }
  await app.page.screenshot({ path: test.info().outputPath('faults.png') });
  const expected = await decoded(source);
  for (const name of Object.keys(faults)) {
    await copyFile(segmentOf('whole'), segmentOf(name));
    await app.row(`${name}.mp4`).press('Resume');
    expect(await decoded(await saved(app, name))).toEqual(expected);
  }
});

test(
  'expired links are read again, and another video is not mixed in',
  { tag: '@long' },
  async ({ app, files, nginx }) => {
    // Under the old token, only the first segments are served.
    const server = await nginx({
      server: `location ~ index[4-7].ts { if ($arg_token != new) { return 403; } }
      location ~ /carried/.*ts { if ($arg_token != new) { return 403; } }`,
    });
    const sign = (list: string, token: string) =>
      rewrite(list, (text) => text.replace(/\.ts.*/g, `.ts?token=${token}`));
    const lists = {
      renewed: await makeStream(files.root, 'renewed', { seconds: 8 }),
      replaced: await makeStream(files.root, 'replaced', { seconds: 8 }),
    };
    const expected = await decoded(lists.renewed);
    for (const list of Object.values(lists)) await sign(list, 'old');
    await app.add(Object.keys(lists).map((name) => server.url(`${name}/index.m3u8`)));
    for (const name of Object.keys(lists)) await app.row(`${name}.mp4`).until('blocked');

    const other = await decoded(await makeStream(files.root, 'replaced', { seconds: 8, hue: 90 }));
    for (const list of Object.values(lists)) await sign(list, 'new');
    server.clearLog();
    for (const name of Object.keys(lists)) await app.row(`${name}.mp4`).press('Resume');
    expect(await decoded(await saved(app, 'renewed'))).toEqual(expected);
    const again = [0, 1, 2, 3].filter((index) => server.requests(`renewed/index${index}.ts`).length > 0);
    expect(again.length, 'stored segments that were sampled').toBeLessThanOrEqual(3);

    await expect(app.row('replaced.mp4').item).toContainText('changed');
    await app.row('replaced.mp4').startOver();
    expect(await decoded(await saved(app, 'replaced'))).toEqual(other);

    const carried = await makeStream(files.root, 'carried');
    await app.add(server.url('carried/index.m3u8?token=new'));
    expect(await decoded(await saved(app, 'carried'))).toEqual(await decoded(carried));
  },
);

test('what cannot be downloaded is refused by name, with no segment fetched', async ({
  app,
  files,
  nginx,
}) => {
  const head = '#EXTM3U\n#EXT-X-TARGETDURATION:1\n';
  const segment = '#EXTINF:1,\na.ts\n';
  const cases = {
    'live.m3u8': [head + segment, 'live stream'],
    'locked.m3u8': [
      `${head}#EXT-X-KEY:METHOD=SAMPLE-AES,URI="skd://a",KEYFORMAT="com.apple.streamingkeydelivery"\n${segment}#EXT-X-ENDLIST`,
      'DRM',
    ],
    'other.mpd': ['<?xml version="1.0"?><MPD type="dynamic"></MPD>', 'live stream'],
    'loop.m3u8': ['#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nloop.m3u8', 'name each other'],
    'long.m3u8': [`${head}${segment.repeat(50_001)}#EXT-X-ENDLIST`, '50,000 segments'],
  } as const;
  const server = await nginx();
  for (const [name, [text]] of Object.entries(cases)) await files.write(name, text);
  await app.add(Object.keys(cases).map((name) => server.url(name)));
  for (const [name, [, words]] of Object.entries(cases)) {
    await app.row(name).until('blocked');
    await expect(app.row(name).item).toContainText(words);
  }
  expect(server.requests().filter(isSegment)).toEqual([]);
});

test.describe('without pickers', () => {
  test.use({ launch: { pickers: 'missing' } });

  test('a video outlasts a killed browser, and is saved', async ({
    app,
    chromium,
    files,
    nginx,
    openApp,
  }) => {
    const list = await makeStream(files.root, 'lecture', { seconds: 8, encrypted: true });
    const server = await nginx({ server: 'location ~ index[4-7].ts { limit_rate 1000; }' });
    await app.add(server.url('lecture/index.m3u8'));
    await expect(app.row('lecture.mp4').item).toContainText('5 of 9 parts');
    await chromium.kill();
    await server.restart({ server: '' });
    server.clearLog();
    await chromium.relaunch();
    const row = (await openApp()).row('lecture.mp4');
    await row.until('complete');
    const { name, path: file } = await row.download();
    expect(name).toBe('lecture.mp4');
    expect(await decoded(file)).toEqual(await decoded(list));
    const again = [0, 1, 2, 3].filter((index) => server.requests(`lecture/index${index}.ts`).length > 0);
    expect(again.length, 'stored segments that were sampled').toBeLessThanOrEqual(2);
  });
});

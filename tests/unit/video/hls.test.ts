import { copyFile, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { describe, expect, test, vi } from 'vitest';
import { bestChoiceIn } from '../../../src/model/jobs/playlist';
import { ffmpeg, streamsOf } from '../../servers/streams';
import { at, change, download, expectSame, expectVideo, playlist, segments, stream } from './rig';

const PACKET = 188;
const ENCRYPTED = { encrypted: true };
const PICTURES = { args: '-an' };
const SOUND = { args: '-vn' };
const AD = { seconds: 2, hue: 90 };
const hashesOf = async (file: string) => (await streamsOf(file)).map(({ hashes }) => hashes);

async function master(name: string, main: string, ...renditions: [type: string, link: string][]) {
  const lines = renditions.map(
    ([type, link], n) =>
      `#EXT-X-MEDIA:TYPE=${type},GROUP-ID="g",NAME="${n}",LANGUAGE="l${n}",URI="${link}"\n`,
  );
  const variant = `#EXT-X-STREAM-INF:BANDWIDTH=1,AUDIO="g",SUBTITLES="g"\n${main}\n`;
  await writeFile(at(`${name}.m3u8`), `#EXTM3U\n${lines.join('')}${variant}`);
  return `${name}.m3u8`;
}

describe.concurrent('nothing is lost in silence', () => {
  test.each([
    ['mpeg2', '-c:v mpeg2video', /MPEG-2.*as it came/],
    ['opus', '-c:a libopus', /Opus.*as it came/],
    ['latm', '-hls_segment_options mpegts_flags=latm', /LATM.*as it came/],
  ])('%s is saved as MPEG-TS, with every track', async (name, args, note) => {
    await stream(name, { args });
    await expectVideo(`${name}/index.m3u8`, `${name}.ts`, [note]);
  });

  test('what the first segment shows of the codecs is said while the rest is on its way', async () => {
    await stream('early', { args: '-c:v mpeg2video' });
    const video = await download('early/index.m3u8', {
      holds: /index[1-3]/,
      until: ({ video }) => video.leftOut,
    });
    expect([video.tally.states.complete, video.name]).toEqual([1, 'early.ts']);
    expect(video.notes).toEqual([expect.stringMatching(/MPEG-2.*as it came/)]);
  });

  test('segments that the playlist marks as gaps are not asked for, and are named', async () => {
    const [whole] = await streamsOf(await stream('gap', { seconds: 6 }));
    await change('gap/index.m3u8', (text) => String(text).replace(/^index[25]/gm, '#EXT-X-GAP\n$&'));
    const video = await download('gap/index.m3u8');
    expect(video.state).toBe('complete');
    expect(video.requested.filter((name) => /index[25]/.test(name))).toEqual([]);
    expect(video.notes).toContain('It has no pictures from 0:02 to 0:03.');
    expect(video.notes).toContain('The playlist marks 2 seconds of the video as missing.');
    const [saved] = await streamsOf((await video.save())['gap.mp4']!);
    expect(saved?.hashes).toEqual(whole!.hashes.slice(0, 50).toSpliced(20, 10));
    expect(saved!.times[20]! - saved!.times[19]!).toBeCloseTo(1.1);
  });

  test('another quality can be chosen while the first is on its way', async () => {
    const args = '-map 0 -map 0 -s:v:0 48x32 -b:v 50k -master_pl_name master.m3u8 -var_stream_map "v:0 v:1"';
    await stream('again', { args, output: 'v%v.m3u8' });
    const until = (group) => group.video.quality.startsWith('64p');
    const first = await download('again/master.m3u8', { holds: /v1\d+\.ts/, until });
    const second = await first.add(
      ([, small]) => bestChoiceIn(small),
      () => first.commands.chooseVideoAgain({ id: first.id }),
    );
    expect(second.status.problem).toBeUndefined();
    expect([second.state, second.name, second.video.quality]).toEqual([
      'complete',
      'again.mp4',
      expect.stringMatching(/^32p/),
    ]);
    await expectSame((await first.save(second))['again.mp4']!, at('again/v0.m3u8'));
  });

  test('a name and a folder that are given on the way stay', async () => {
    await stream('moved', { args: '-c:v mpeg2video' });
    let status: number | undefined = 404;
    const video = await download('moved/index.m3u8', {
      serve: (name) => (name.endsWith('3.ts') ? status : name),
    });
    await video.commands.setPlace({ id: video.id, name: 'Talk', folder: 'Mine' });
    status = undefined;
    await video.commands.resume({ targets: { groups: [video.id] } });
    const done = await vi.waitUntil(
      async () => (await video.groups()).find(({ status }) => status.state === 'complete'),
      20_000,
    );
    expect([done.video.prefix, done.name]).toEqual(['Mine/', 'Talk.ts']);
  });

  test('two languages in the same segments are two tracks', async () => {
    await stream('languages', { args: '-map 0 -map 1 -map 1 -filter:a:1 volume=0.3' });
    await expectVideo('languages/index.m3u8', 'languages.mp4');
  });

  test.each([
    ['of-content', 20, 40],
    ['of-path', 2, 3],
  ] as const)('a cut with the same start replaces the film: tags %s', async (tags, old, count) => {
    const [name, options] = [`replaced-${tags}`, { seconds: count, size: '32x32' }];
    await Promise.all([stream(name, options), stream(`${name}/new`, { ...options, hue: 90 })]);
    await copyFile(at(name, 'index0.ts'), at(name, 'new/index0.ts'));
    let served = 0;
    const serve = (file) => (file.endsWith('.ts') && served++ >= old ? file.replace('/', '/new/') : file);
    const video = await download(`${name}/index.m3u8`, { serve, tags });
    expect([video.state, video.problem.kind]).toEqual(['blocked', 'changed']);
  });

  test('sound that ends long before the pictures is named', async () => {
    await Promise.all([stream('long', PICTURES), stream('brief', { ...SOUND, seconds: 2 })]);
    const link = await master('uneven', 'long/index.m3u8', ['AUDIO', 'brief/index.m3u8']);
    await expectVideo(link, 'uneven.mp4', [/no sound from 0:0[12].* to 0:04/]);
  });

  test.each([
    ['sound', '-map 0:v', /no sound from 0:0(1\.\d|2) to/],
    ['pictures', '-map 0:a -streamid 0:257', /no pictures from 0:02 to 0:03/],
  ])('a segment without %s is named, and the rest stays in sync', async (lacking, args, note) => {
    const name = `no-${lacking}`;
    const [pictures, sound] = await streamsOf(await stream(name));
    await ffmpeg(`-copyts -i index2.ts ${args} -c copy -muxdelay 0 own.ts`, at(name));
    await rename(at(name, 'own.ts'), at(name, 'index2.ts'));
    const video = await download(`${name}/index.m3u8`);
    expect([video.state, ...video.notes]).toEqual(['complete', expect.stringMatching(note)]);
    const saved = await streamsOf((await video.save())[`${name}.mp4`]);
    expect(saved[0].hashes).toEqual(
      pictures.hashes.filter((_, n) => lacking === 'sound' || n < 20 || n >= 30),
    );
    for (const [index, { times }] of [pictures, sound].entries())
      expect(saved[index].times.at(-1)).toBeCloseTo(times.at(-1), 2);
  });

  test.each([
    [
      'midroll',
      [segments('film', 0, 1, 2), segments('ad', 0, 1), segments('film', 3)],
      /from 0:03.* to 0:05/,
    ],
    ['preroll', [segments('ad', 0, 1), segments('film', 0, 1, 2, 3)], /from 0:00 to 0:0(2|1\.\d)/],
  ])('an ad in the pictures only, as a %s, leaves the sound in sync', async (name, runs, note) => {
    await Promise.all([
      stream(`${name}/film`, PICTURES),
      stream(`${name}/ad`, { ...AD, ...PICTURES }),
      stream(`${name}/sound`, SOUND),
    ]);
    await writeFile(at(name, 'index.m3u8'), playlist(...runs));
    const sound: [string, string] = ['AUDIO', `${name}/sound/index.m3u8`];
    const video = await download(await master(name, `${name}/index.m3u8`, sound));
    expect([video.state, ...video.notes]).toEqual(['complete', expect.stringMatching(note)]);
    const saved = await streamsOf((await video.save())[`${name}.mp4`]);
    const plain = await streamsOf(at(await master(`${name}-plain`, `${name}/film/index.m3u8`, sound)));
    const lead = ([pictures, sound]) => pictures.times.at(-1) - sound.times.at(-1);
    expect([saved[0].hashes.length, saved[1].hashes]).toEqual([60, plain[1].hashes]);
    expect(lead(saved)).toBeCloseTo(lead(plain), 2);
  });
});

describe.concurrent('what is complete can be saved', () => {
  test('a silent title card comes first', async () => {
    const card = await streamsOf(await stream('card/a', { ...AD, args: '-an -bf 0' }));
    const film = await streamsOf(await stream('card/b'));
    await writeFile(at('card/index.m3u8'), playlist(segments('a', 0, 1), segments('b', 0, 1, 2, 3)));
    const video = await download('card/index.m3u8');
    expect(video.notes).toEqual(['It has no sound from 0:00 to 0:02.']);
    const [pictures, sound] = await streamsOf((await video.save())['card.mp4']);
    expect([pictures.hashes, sound.hashes]).toEqual([[...card[0].hashes, ...film[0].hashes], film[1].hashes]);
    expect(pictures.times[20] - sound.times[0]).toBeCloseTo(film[0].times[0] - film[1].times[0], 2);
  });

  test.each([
    ['between', '-g 25 -hls_flags split_by_time', /#EXTINF.*\nindex0.ts\n/],
    ['quad', '-af aformat=channel_layouts=quad', ''],
  ])('a stream that does not describe itself at its start stays MPEG-TS: %s', async (name, args, cut) => {
    await stream(name, { args });
    await change(`${name}/index.m3u8`, (text) => String(text).replace(cut, ''));
    const video = await download(`${name}/index.m3u8`);
    expect([video.state, video.notes[0]]).toEqual(['complete', expect.stringMatching(/as it came/)]);
    const parts = segments(name, ...(cut ? [1, 2, 3] : [0, 1, 2, 3])).map((file) => readFile(at(file)));
    expect(
      (await readFile((await video.save())[`${name}.ts`])).equals(Buffer.concat(await Promise.all(parts))),
    ).toBe(true);
  });

  test('the playlist of the sound is gone', async () => {
    await stream('soundless', PICTURES);
    const link = await master('soundless', 'soundless/index.m3u8', ['AUDIO', 'nowhere.m3u8']);
    await expectVideo(link, 'soundless.mp4', [/sound that was chosen is left out/], 'soundless/index.m3u8');
  });

  test('the sound begins late', async () => {
    await stream('late', { args: '-af atrim=start=2.5' });
    // Through the playlist, ffmpeg gives the first frames of late sound the wrong times.
    const parts = await Promise.all(segments('late', 0, 1, 2, 3).map((name) => readFile(at(name))));
    await writeFile(at('late/joined.ts'), parts);
    await expectVideo('late/index.m3u8', 'late.mp4', [/no sound from 0:00 to 0:02\.5/], 'late/joined.ts');
  });

  test('an ad at another sample rate makes a file of its own', async () => {
    const sources = await Promise.all([
      stream('rates/film'),
      stream('rates/ad', { ...AD, args: '-ar 44100' }),
    ]);
    await writeFile(
      at('rates/index.m3u8'),
      playlist(segments('film', 0, 1), segments('ad', 0, 1), segments('film', 2, 3)),
    );
    const video = await download('rates/index.m3u8');
    expect(video.notes).toEqual([expect.stringMatching(/saved as 3 files/)]);
    const files = await video.save();
    expect(Object.keys(files)).toEqual([1, 2, 3].map((part) => `rates (part ${part}).mp4`));
    await expectSame(files['rates (part 2).mp4'], sources[1]);
    const [film, first, last] = await Promise.all(
      [sources[0], files['rates (part 1).mp4'], files['rates (part 3).mp4']].map(hashesOf),
    );
    expect([[...first[0], ...last[0]], first[1].length + last[1].length]).toEqual([film[0], film[1].length]);
  });

  test.each(['ac3', 'eac3', 'mp3'])(
    'bare %s goes into the MP4, and starts with the pictures',
    async (codec) => {
      await stream(codec, PICTURES);
      await ffmpeg(
        `-f lavfi -i sine=r=48000:d=4 -c:a ${codec} -f segment -segment_time 1 -segment_format_options ${codec === 'mp3' ? 'write_xing=0' : 'flush_packets=1'} s%d.${codec}`,
        at(codec),
      );
      const names = [0, 1, 2, 3].map((n) => `s${n}.${codec}`);
      await writeFile(at(codec, 'sound.m3u8'), playlist(names));
      const video = await download(
        await master(codec, `${codec}/index.m3u8`, ['AUDIO', `${codec}/sound.m3u8`]),
      );
      expect([video.state, video.notes]).toEqual(['complete', []]);
      const [pictures, sound] = await streamsOf((await video.save())[`${codec}.mp4`], '-c:a copy');
      const source = await Promise.all(names.map((name) => streamsOf(at(codec, name), '-c copy')));
      expect(sound.hashes).toEqual(source.flatMap(([{ hashes }]) => hashes));
      expect([pictures.hashes.length, pictures.times[0], sound.times[0]]).toEqual([40, 0, 0]);
    },
  );

  test('subtitles that are gone or are none are a note, and the others are saved', async () => {
    await stream('texts');
    const texts = { good: 'WEBVTT\n\n00:01.000 --> 00:02.000\nHello\n', junk: '\0\x01\x02'.repeat(99) };
    for (const [name, text] of Object.entries(texts)) await writeFile(at('texts', `${name}.vtt`), text);
    await writeFile(at('texts/some.m3u8'), playlist(['gone.vtt', 'good.vtt', 'locked.vtt']));
    await writeFile(at('texts/junk.m3u8'), playlist(['junk.vtt']));
    const lists = ['some', 'junk', 'gone'].map((name): [string, string] => [
      'SUBTITLES',
      `texts/${name}.m3u8`,
    ]);
    const serve = (name) => (name.includes('locked') ? 403 : name);
    const video = await download(await master('texts', 'texts/index.m3u8', ...lists), { serve });
    expect([video.state, ...video.notes]).toEqual([
      'complete',
      ...[/^Some of the subtitles \(l0/, /^The subtitles \(l1/, /^The subtitles \(l2/].map((note) =>
        expect.stringMatching(note),
      ),
    ]);
    const files = await video.save();
    expect(Object.keys(files)).toEqual(['texts.mp4', 'texts.l0.vtt']);
    expect(await readFile(files['texts.l0.vtt'], 'utf8')).toContain('00:00:01.000 --> 00:00:02.000\nHello');
  });

  test('a segment that is gone for good blocks, and the rest can be saved', async () => {
    const [pictures] = await streamsOf(await stream('gone'));
    await rm(at('gone/index1.ts'));
    const video = await download('gone/index.m3u8');
    expect([video.state, video.problem.kind]).toEqual(['blocked', 'not-found']);
    expect(video.notes).toContain('Segment 2 is left out.');
    const [saved] = await streamsOf((await video.save())['gone.mp4']);
    expect(saved.hashes).toEqual(pictures.hashes.toSpliced(10, 10));
    expect(saved.times.at(-1)).toBeCloseTo(pictures.times.at(-1), 2);
  });

  test('a quality that is gone is passed over, AAC comes before AC-3, and another can be chosen', async () => {
    await Promise.all([stream('choices/a'), stream('choices/b', AD)]);
    const variants = [
      ['9000,RESOLUTION=192x128', 'gone'],
      ['5000,RESOLUTION=96x64,CODECS="avc1,ac-3"', 'b'],
      ['4000,RESOLUTION=96x64,CODECS="avc1,mp4a.40.2"', 'a'],
    ].map(([about, folder]) => `#EXT-X-STREAM-INF:BANDWIDTH=${about}\n${folder}/index.m3u8\n`);
    await writeFile(at('choices/master.m3u8'), `#EXTM3U\n${variants.join('')}`);
    const serve = (name) => (name === 'choices/a/index2.ts' ? 404 : name);
    const video = await download('choices/master.m3u8', { serve, file: { folder: 'Course' } });
    expect(video.qualities.map(({ label }) => label)).toEqual(['64p, 4 kbit/s', '64p, 5 kbit/s']);
    expect([video.state, video.video.prefix]).toEqual(['blocked', 'Course/']);
    const other = await video.add(([, { id }]) => ({ quality: id, subtitles: [] }));
    expect([other.state, other.video.seconds]).toEqual(['complete', 2]);
  });

  test('every connection is cut early', async () => {
    await stream('cuts');
    const video = await download('cuts/index.m3u8', { cutAfter: 5000 });
    await expectSame((await video.save())['cuts.mp4'], at('cuts/index.m3u8'));
  });
});

describe.concurrent('as tolerant as ffmpeg', () => {
  const png = Buffer.from(
    '89504e470d0a1a0a0000000d494844520000000100000001080600000047000049454e44ae426082',
    'hex',
  );
  const id3 = Buffer.from('ID3\x04\0\0\0\0\0\x05GGGGG', 'latin1');
  test.each([
    ['png', png, Buffer.alloc(0), {}],
    ['id3', id3, Buffer.alloc(0), {}],
    ['padding', Buffer.alloc(0), Buffer.alloc(700), {}],
    ['fragments', png, Buffer.alloc(700, 0xff), { args: '-hls_segment_type fmp4' }],
  ])('around each segment: %s', async (name, before, after, options) => {
    await Promise.all([stream(name, options), stream(`${name}/plain`, options)]);
    for (const n of [0, 1, 2, 3])
      await change(`${name}/index${n}.${options.args ? 'm4s' : 'ts'}`, (bytes) =>
        Buffer.concat([before, bytes, after]),
      );
    await expectVideo(`${name}/index.m3u8`, `${name}.mp4`, [], `${name}/plain/index.m3u8`);
  });

  test.each([
    ['pictures', (bytes: Buffer, at: number) => bytes[at + 2] === 0],
    ['sound', (bytes: Buffer, at: number) => bytes[at + 2] === 1],
  ])('segments are cut within a frame of the %s', async (kind, isOfKind) => {
    const name = `within-${kind}`;
    await stream(name);
    const files = segments(name, 0, 1, 2, 3).map((file) => at(file));
    const parts = await Promise.all(files.map((file) => readFile(file)));
    const whole = Buffer.concat(parts);
    await writeFile(at(name, 'whole.ts'), whole);
    let [start, listed] = [0, 0];
    for (const [index, file] of files.entries()) {
      let end = (listed += parts[index]!.length);
      // On to a packet that goes on with a frame.
      while (end < whole.length && !(whole[end + 1] === 1 && isOfKind(whole, end))) end += PACKET;
      await writeFile(file, whole.subarray(start, (start = end)));
    }
    await expectVideo(`${name}/index.m3u8`, `${name}.mp4`, [], `${name}/whole.ts`);
  });

  test('a finished playlist lacks the mark of its end, which is refused only where two readings differ', async () => {
    await stream('unended');
    const text = await readFile(at('unended/index.m3u8'), 'utf8');
    await writeFile(at('unended/open.m3u8'), text.replace('#EXT-X-ENDLIST', ''));
    await expectVideo('unended/open.m3u8', 'open.mp4', [/does not mark its end/], 'unended/index.m3u8');
    await writeFile(at('unended/cut.m3u8'), text.replace(/(?<=index1\.ts).*/s, ''));
    for (const [other, expected] of [
      ['index', { state: 'complete', notes: [], video: { seconds: 4 } }],
      ['open', { problem: { detail: 'its end is missing' } }],
    ] as const) {
      // The engine's own request comes before the two readings.
      let asked = 0;
      const serve = (name) => (name.endsWith('cut.m3u8') && ++asked > 2 ? `unended/${other}.m3u8` : name);
      expect(await download('unended/cut.m3u8', { serve })).toMatchObject(expected);
    }
  });

  test('a line feed follows the key, and DRM is offered beside it', async () => {
    await Promise.all([stream('keys', ENCRYPTED), stream('keys/plain', ENCRYPTED)]);
    await change('keys/secret.key', (key) => `${key}\n`);
    const drm = '#EXT-X-KEY:METHOD=SAMPLE-AES,URI="skd://a",KEYFORMAT="com.apple.streamingkeydelivery"';
    await change('keys/index.m3u8', (text) => String(text).replace(/#EXT-X-KEY.*/, `${drm}\n$&\n${drm}`));
    await expectVideo('keys/index.m3u8', 'keys.mp4', [], 'keys/plain/index.m3u8');
  });

  test('a short last segment is listed at full length', async () => {
    await stream('last', { seconds: 3.4 });
    await change('last/index.m3u8', (text) => String(text).replace(/EXTINF:0\.\d+/, 'EXTINF:1.000'));
    const { requested } = await expectVideo('last/index.m3u8', 'last.mp4', [/Segment 4 is shorter/]);
    expect(requested.filter((name) => name.endsWith('3.ts')).length).toBeGreaterThan(1);
  });

  test.each([
    ['no bytes', 0, 0.04, true],
    ['only tables', 3 * PACKET, 0.04, true],
    ['a cut frame', 4 * PACKET + 9, 0.04, false],
    ['only tables', 3 * PACKET, 1, false],
  ])('a last segment holds %s (%i bytes), and is listed at %f s', async (_, size, seconds, passes) => {
    const name = `empty-${size}-${seconds * 100}`;
    await Promise.all([stream(name), stream(`${name}/plain`)]);
    await writeFile(at(name, 'end.ts'), (await readFile(at(name, 'index3.ts'))).subarray(0, size));
    await change(`${name}/index.m3u8`, (text) =>
      String(text).replace('#EXT-X-ENDLIST', `#EXTINF:${seconds},\nend.ts\n$&`),
    );
    const link = `${name}/index.m3u8`;
    if (passes) await expectVideo(link, `${name}.mp4`, [/Segment 5 is left out/], `${name}/plain/index.m3u8`);
    else expect((await download(link)).problem).toMatchObject({ fault: 'short', number: 5 });
  });

  test.each([1.1, 1.7])('half a second from %f on has no sound', async (from) => {
    const name = `mute-${from * 10}`;
    await stream(name, { args: `-af "aselect='not(between(t,${from},${from + 0.5}))'" -muxdelay 0.02` });
    await expectVideo(`${name}/index.m3u8`, `${name}.mp4`, [/no sound from 0:01\.\d to 0:0[12]/]);
  });

  test('the clock starts anew without a word in the playlist', async () => {
    const [a, b] = await Promise.all(
      [stream('anew/a'), stream('anew/b', AD)].map((made) => made.then(hashesOf)),
    );
    await writeFile(at('anew/index.m3u8'), playlist([...segments('a', 0, 1, 2, 3), ...segments('b', 0, 1)]));
    const video = await download('anew/index.m3u8');
    expect(video.notes).toEqual([expect.stringMatching(/jump after segment 4/)]);
    expect((await hashesOf((await video.save())['anew.mp4']))[0]).toEqual([...a[0], ...b[0]]);
  });
});

describe.concurrent('damage blocks, however often it comes', () => {
  const share =
    (part: number, unit = PACKET) =>
    (bytes: Buffer) =>
      bytes.subarray(0, Math.floor((part * bytes.length) / unit) * unit);
  const zeroed = (bytes: Buffer) => Buffer.from(bytes).fill(0, share(0.5)(bytes).length);
  test.each([
    ...[0.2, 0.4, 0.6, 0.8].flatMap((part) =>
      [0, 2, 3].map((n) => [n, `cut at ${part}`, share(part), 'short']),
    ),
    [3, 'cut in a packet', share(0.9, 1), 'short'],
    [1, 'half zeros', zeroed, 'short'],
    [1, 'noise', () => Buffer.alloc(5000, 7), 'unreadable'],
  ])('segment %i is %s', async (n, how, spoil, fault) => {
    const name = `spoilt-${n}-${how.replace(/\W/g, '')}`;
    await stream(name);
    await change(`${name}/index${n}.ts`, spoil);
    expect((await download(`${name}/index.m3u8`)).problem).toMatchObject({ fault, number: n + 1 });
  });

  test.each([
    [0, 1, 0, 3],
    [0, 2, 1, 3],
    [3, 1, 2, 3],
    [0, 1, 2, 2],
  ])('segments come as %i %i %i %i', async (...order) => {
    const name = `order-${order.join('')}`;
    await stream(name);
    const serve = (file) => file.replace(/\d(?=\.ts)/, (n) => order[n]);
    expect((await download(`${name}/index.m3u8`, { serve })).problem).toMatchObject({ fault: 'misplaced' });
  });

  test.each([
    ['refused', 'No access', 'no-key', 'secret.key'],
    ['wrong', 'fedcba9876543210', 'unreadable', 'index0.ts'],
  ])('a key that is %s', async (name, key, fault, heldAt) => {
    await stream(name, ENCRYPTED);
    await change(`${name}/secret.key`, () => key);
    expect(await download(`${name}/index.m3u8`)).toMatchObject({ problem: { fault }, heldAt });
  });
});

import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { parseManifest, qualitiesOfManifest, tracksOfManifest } from '../../../src/formats/media/dash';
import { bestChoiceIn } from '../../../src/model/jobs/playlist';
import { ffmpeg, makeDash, streamsOf, unpackDash } from '../../servers/streams';
import { at, change, download, expectSame, expectVideo, root } from './rig';

const COPY = '-c copy';
const VP9 = '-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -c:a libopus';
const mpd = (periods: string, seconds = 4, more = '') =>
  `<?xml version="1.0"?><MPD ${more} mediaPresentationDuration="PT${seconds}S">${periods}</MPD>`;
const set = (type: string, inside: string, more = '') =>
  `<AdaptationSet mimeType="${type}" ${more}><Representation id="r" bandwidth="1">${inside}</Representation></AdaptationSet>`;
const setsIn = async (name: string) =>
  `<BaseURL>/${name}/</BaseURL>${/<AdaptationSet.*<\/AdaptationSet>/s.exec(await readFile(at(name, 'index.mpd'), 'utf8'))![0]}`;

describe.concurrent('a DASH video has the packets that ffmpeg copies', () => {
  test.each([
    ['timeline', ''],
    ['times', '-media_seg_name stream$RepresentationID$-$Time$.m4s -an'],
    ['numbers', '-use_timeline 0 -an'],
    ['list', '-use_template 0'],
    ['ranges', '-single_file 1'],
    ['webm', `${VP9} -dash_segment_type webm`],
    ['sound', '-vn'],
  ])('%s', async (name, args) => {
    await unpackDash(await makeDash(root, name, { args }));
    await expectVideo(`${name}/index.mpd`, `${name}.mp4`, [], `${name}/whole.nut`, COPY);
  });

  test.each([
    [4.02, []],
    [4.3, [/Segment 5 is left out/]],
  ])('a period of %f seconds ends a little after its last segment', async (seconds, notes) => {
    const name = `beyond-${notes.length}`;
    await unpackDash(await makeDash(root, name, { args: '-use_timeline 0 -an' }));
    await change(`${name}/index.mpd`, (text) => String(text).replace('PT4.0S', `PT${seconds}S`));
    await expectVideo(`${name}/index.mpd`, `${name}.mp4`, notes, `${name}/whole.nut`, COPY);
  });

  test('an index in an MP4', async () => {
    await unpackDash(await makeDash(root, 'base'));
    const sets = [];
    for (const type of ['video', 'audio']) {
      const flags = '-movflags dash+global_sidx+skip_trailer -frag_duration 1000000';
      await ffmpeg(`-i whole.nut -map 0:${type[0]} -c copy ${flags} ${type}.mp4`, at('base'));
      const bytes = await readFile(at('base', `${type}.mp4`));
      const start = bytes.indexOf('sidx') - 4;
      const index = `<SegmentBase indexRange="${start}-${start + bytes.readUint32BE(start) - 1}"/>`;
      sets.push(set(`${type}/mp4`, `<BaseURL>${type}.mp4</BaseURL>${index}`));
    }
    await writeFile(at('base/manifest.mpd'), mpd(`<Period>${sets.join('')}</Period>`));
    await ffmpeg('-copyts -i video.mp4 -i audio.mp4 -c copy both.nut', at('base'));
    const { video } = await expectVideo('base/manifest.mpd', 'base.mp4', [], 'base/both.nut', COPY);
    expect(video.tracks[0].segments).toBe(4);
  });

  test('cues in a WebM, whose VP8 and Vorbis stay WebM', async () => {
    await mkdir(at('cues'), { recursive: true });
    const run = (args: string) => ffmpeg(args, at('cues'));
    await run(`-f lavfi -i testsrc2=s=96x64:r=10:d=4 -f lavfi -i sine=r=48000:d=4
      -map 0 -c:v libvpx -deadline realtime -g 10 -keyint_min 10 -dash 1 v.webm
      -map 1 -c:a libvorbis -dash 1 -cluster_time_limit 1000 a.webm`);
    await run(`-f webm_dash_manifest -i v.webm -f webm_dash_manifest -i a.webm -c copy -map 0 -map 1
      -f webm_dash_manifest -adaptation_sets "id=0,streams=0 id=1,streams=1" index.mpd`);
    await run('-copyts -i v.webm -i a.webm -c copy both.webm');
    const { video } = await expectVideo('cues/index.mpd', 'cues.webm', [], 'cues/both.webm', COPY);
    expect(video.tracks[0].segments).toBe(4);
  });

  test('periods follow each other, and one without sound is named', async () => {
    const sources = await Promise.all([
      makeDash(root, 'ad', { seconds: 2, hue: 90, args: '-an' }),
      makeDash(root, 'film'),
    ]);
    const [ad, film] = await Promise.all(
      sources.map(async (source) => streamsOf(await unpackDash(source), COPY)),
    );
    const text = set('text/vtt', '<BaseURL>/en.vtt</BaseURL>', 'lang="en"');
    await writeFile(at('en.vtt'), 'WEBVTT\n\n00:01.000 --> 00:02.000\nHello\n');
    const [first, second] = [await setsIn('ad'), await setsIn('film')];
    await writeFile(
      at('periods.mpd'),
      mpd(`<Period duration="PT2S">${first}</Period><Period>${second}${text}</Period>`, 6),
    );
    const video = await download('periods.mpd');
    expect(video.notes).toEqual(['It has no sound from 0:00 to 0:02.']);
    const files = await video.save();
    const [pictures, sound] = await streamsOf(files['periods.mp4'], COPY);
    expect([pictures.hashes, sound.hashes]).toEqual([[...ad[0].hashes, ...film[0].hashes], film[1].hashes]);
    expect(pictures.times[20] - sound.times[0]).toBeCloseTo(film[0].times[0] - film[1].times[0], 2);
    expect(await readFile(files['periods.en.vtt'], 'utf8')).toMatch(
      /00:00:03\.0\d\d --> 00:00:04\.0\d\d\nHello/,
    );
  });

  test('subtitles in MP4 become WebVTT', async () => {
    const source = await unpackDash(await makeDash(root, 'texts'));
    const box = (type: string, ...parts: (Buffer | string | number)[]) => {
      const word = (value: number) => Buffer.from(Uint32Array.of(value).buffer).reverse();
      const body = Buffer.concat(
        parts.map((part) => (typeof part === 'number' ? word(part) : Buffer.from(part))),
      );
      return Buffer.concat([word(body.length + 8), Buffer.from(type), body]);
    };
    const samples = {
      wvtt: box('vttc', box('payl', 'One & two')),
      stpp: Buffer.from(
        '<tt><body><div><p begin="00:00:01.0" end="2s">One <span>and</span><br/>two</p></div></body></tt>',
      ),
    };
    const sets = [];
    for (const [codec, sample] of Object.entries(samples)) {
      const media = box(
        'mdia',
        box('mdhd', 0, 0, 0, 1000),
        box('hdlr', 0, 0, 'text'),
        box('minf', box('stbl', box('stsd', 0, 1, box(codec)))),
      );
      await writeFile(
        at('texts', `${codec}.mp4`),
        Buffer.concat([box('ftyp', 'iso6'), box('moov', box('trak', box('tkhd', 0, 0, 0, 1), media))]),
      );
      const traf = box(
        'traf',
        box('tfhd', 0, 1),
        box('tfdt', 0, 1000),
        box('trun', 0x300, 1, 1000, sample.length),
      );
      await writeFile(at('texts', `${codec}1.m4s`), Buffer.concat([box('moof', traf), box('mdat', sample)]));
      const template = `<SegmentTemplate duration="4" initialization="${codec}.mp4" media="${codec}$Number$.m4s"/>`;
      sets.push(set('application/mp4', template, `codecs="${codec}" lang="${codec}"`));
    }
    await writeFile(at('texts.mpd'), mpd(`<Period>${await setsIn('texts')}${sets.join('')}</Period>`));
    const files = await (await download('texts.mpd')).save();
    await expectSame(files['texts.mp4'], source, COPY);
    const times = '00:00:01\\.0\\d\\d --> 00:00:02\\.0\\d\\d\n';
    expect(await readFile(files['texts.wvtt.vtt'], 'utf8')).toMatch(new RegExp(`${times}One & two\n$`));
    expect(await readFile(files['texts.stpp.vtt'], 'utf8')).toMatch(new RegExp(`${times}One and\ntwo\n$`));
  });

  test.each([
    ['cut', '', 'm4s'],
    ['cut-webm', `${VP9} -dash_segment_type webm`, 'webm'],
  ])('a segment that is %s blocks', async (name, args, extension) => {
    await makeDash(root, name, { args });
    await change(`${name}/chunk-stream0-00002.${extension}`, (bytes) => bytes.subarray(0, bytes.length >> 1));
    expect((await download(`${name}/index.mpd`)).problem).toMatchObject({ fault: 'short', number: 2 });
  });
});

const template = (attributes: string, inside = '') =>
  set('video/mp4', `<SegmentTemplate media="$Number$" ${attributes}>${inside}</SegmentTemplate>`);
const timeline = (entry: string) => `<SegmentTimeline><S ${entry}/></SegmentTimeline>`;

function namesIn(text: string) {
  const manifest = parseManifest(text, 'https://a.test/v/a.mpd');
  const [main] = tracksOfManifest(manifest, bestChoiceIn(qualitiesOfManifest(manifest)[0]));
  return main.segments.map(({ url }) => url.replace('https://a.test/v/', '')).join();
}

test.each([
  ['5,6', `<Period>${template('duration="1" startNumber="5" endNumber="6"')}</Period>`],
  ['0,1', `<Period>${template('duration="3" startNumber="0"')}</Period>`],
  [
    '1,1,2,3',
    `<Period>${template('duration="1"')}</Period><Period start="PT1S">${template('duration="1"')}</Period>`,
  ],
  ['1,2', `<Period>${template('presentationTimeOffset="100"', timeline('t="100" d="2" r="-1"'))}</Period>`],
])('a template lists the segments %s', (names, periods) => {
  expect(namesIn(`\ufeff\r\n${mpd(periods)}`)).toBe(names);
});

test.each([
  ['live', mpd(`<Period>${template('duration="1"')}</Period>`, 4, 'type="dynamic"')],
  ['drm', mpd(`<Period>${set('video/mp4', '<ContentProtection schemeIdUri="urn:uuid:0"/>')}</Period>`)],
  ['too-long', mpd(`<Period>${template('', timeline('d="1" r="4000000000"'))}</Period>`)],
  ['too-long', mpd(`<Period>${template('duration="1" timescale="1000000000"')}</Period>`)],
  ['malformed', mpd(`<Period>${set('video/mp4', '<BaseURL>file:///a.mp4</BaseURL>')}</Period>`)],
  ['malformed', mpd(`<Period>${template('', timeline('d="1" r="3"'))}</Period>`).replace('</MPD>', '')],
  ['malformed', mpd('')],
])('refuses what is %s', (reason, text) => {
  expect(() => namesIn(text)).toThrow(
    expect.objectContaining({ problem: expect.objectContaining({ reason }) }),
  );
});

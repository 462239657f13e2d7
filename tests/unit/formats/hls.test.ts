import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePlaylist, type MasterPlaylist } from '../../../src/formats/media/hls';
import { qualitiesIn, tracksFor } from '../../../src/formats/media/hls-offer';
import { spanOf } from '../../../src/formats/media/segment-span';
import { bestChoiceIn } from '../../../src/model/jobs/playlist';
import { ProblemError, problemOf } from '../../../src/model/problem';
import { linkTo } from '../../../src/jobs/video/playlists';
import { faultOf } from '../../../src/jobs/video/timeline';

const URL = 'https://a.test/v/list?t=1';
const parse = (...lines: string[]) => parsePlaylist(['#EXTM3U', ...lines].join('\n'), URL);
const END = '#EXT-X-ENDLIST';

test('ranges, keys and variables are carried from line to line', () => {
  const key = (iv: string) => ({ url: 'https://a.test/k?t=1', iv: iv.padStart(32, '0') });
  expect(
    parse(
      '#EXT-X-DEFINE:QUERYPARAM="t"',
      '#EXT-X-MEDIA-SEQUENCE:255',
      '#EXT-X-KEY:METHOD=AES-128,URI="/k?t={$t}"',
      ...['#EXTINF:1.5,a, title', '#EXT-X-BYTERANGE:10@5', 'a.ts'],
      ...['#EXT-X-DISCONTINUITY', '#EXT-X-BYTERANGE:7', '#EXTINF:2', 'a.ts'],
      ...['#EXT-X-KEY:METHOD=NONE', '#EXTINF:2,', '//b.test/b.ts', END],
    ),
  ).toMatchObject({
    segments: [
      { url: 'https://a.test/v/a.ts', seconds: 1.5, range: { start: 5, end: 15 }, key: key('ff') },
      { discontinuity: true, range: { start: 15, end: 22 }, key: key('100') },
      { url: 'https://b.test/b.ts', key: undefined },
    ],
  });
});

test('line ends, a BOM, blank lines and spaces change nothing', () => {
  const lines = ['#EXTM3U', '#EXTINF:1,', 'a.ts', '# a comment', '#EXTINF:1,', 'b.ts', END];
  const breaks = fc.constantFrom('\n', '\r\n', '\r', '\n\n', ' \n', '\t\r\n  ');
  fc.assert(
    fc.property(fc.constantFrom('', '\ufeff', '\n'), breaks, (before, between) => {
      expect(parsePlaylist(before + lines.join(between), URL)).toEqual(parse(...lines.slice(1)));
    }),
    { seed: 1 },
  );
});

test.each([
  ['live', ['#EXTINF:1,', 'a.ts']],
  ['malformed', ['#EXT-X-PLAYLIST-TYPE:VOD', '#EXTINF:1,', 'a.ts', '#EXTINF:1,']],
  ['malformed', ['#EXTINF:1,', 'file:///etc/passwd', END]],
  ['malformed', ['#EXTINF:1,', 'a.ts', '#EXTINF:1,', END]],
  ['drm', ['#EXT-X-KEY:METHOD=SAMPLE-AES-CTR,KEYFORMAT="urn:uuid:edef8ba9",URI="data:,a"']],
  ['sample-aes', ['#EXT-X-KEY:METHOD=SAMPLE-AES,URI="k"']],
  ['gap', ['#EXT-X-GAP', '#EXTINF:1,', 'a.ts', END]],
  ['nested', ['#EXTINF:1,', 'list.m3u8', END]],
  [
    'too-long',
    [
      '#EXT-X-DEFINE:NAME="a",VALUE="aaaaaaaa"',
      ...Array(9).fill(`#EXT-X-DEFINE:NAME="a",VALUE="${'{$a}'.repeat(9)}"`),
    ],
  ],
])('refuses what is %s', (reason, lines) => {
  let thrown;
  try {
    parse(...lines);
  } catch (error) {
    thrown = error;
  }
  expect(problemOf(thrown)).toMatchObject({ kind: 'video-refused', reason });
});

test('any text or bytes give a result or a named refusal', () => {
  const tags = ['#EXTINF:', '#EXT-X-KEY:', '#EXT-X-MAP:', '#EXT-X-BYTERANGE:', '#EXT-X-STREAM-INF:', END, ''];
  const line = fc.tuple(fc.constantFrom(...tags), fc.string()).map((parts) => parts.join(''));
  const opening = fc.constantFrom('G', 'ID3', '\0\0\0\x10moof', '\xff\xf1');
  fc.assert(
    fc.property(fc.array(line), opening, fc.uint8Array({ maxLength: 400 }), (lines, head, rest) => {
      expect(() => spanOf(Uint8Array.from([...Buffer.from(head, 'latin1'), ...rest]))).not.toThrow();
      try {
        parse(...lines);
      } catch (error) {
        expect(error).toBeInstanceOf(ProblemError);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('the best quality is the largest picture, with the default language', () => {
  const master = parse(
    '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="One, two",URI="one"',
    '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="Main",DEFAULT=YES,URI="main"',
    ...['#EXT-X-STREAM-INF:BANDWIDTH=9000,CODECS="mp4a.40.2"', 'sound'],
    ...['#EXT-X-STREAM-INF:BANDWIDTH=1000,RESOLUTION=640x360', 'small'],
    ...['#EXT-X-STREAM-INF:BANDWIDTH=8000,CODECS="avc1,mp4a",RESOLUTION=1280x720,AUDIO="a"', 'large'],
  ) as MasterPlaylist;
  const qualities = qualitiesIn(master, 10);
  expect(qualities.map(({ label, bytes }) => [label, bytes])).toEqual([
    ['720p, 8 kbit/s', 10_000],
    ['360p, 1 kbit/s', 1250],
    ['Sound only, 9 kbit/s', 11_250],
  ]);
  const links = tracksFor(master, bestChoiceIn(qualities[0]!))!.map(({ url }) => url);
  expect(links).toEqual(['https://a.test/v/large', 'https://a.test/v/main']);
});

test('credentials stay with the origin that they were given for', () => {
  const headers = { authorization: 'Bearer a', cookie: 'b=c', referer: 'https://p.test/watch?key=d' };
  expect(linkTo('https://a.test/1.ts', { url: URL, headers })).toMatchObject({ headers, suppliedBy: URL });
  expect(linkTo('https://b.test/1.ts', { url: URL, headers }).headers).toEqual({
    referer: 'https://p.test/watch',
  });
});

test.each([
  ['goes on', 4, 4, 104, undefined],
  ['goes on, whatever the playlist says', 10, 4, 104, undefined],
  ['leaves a frame between', 4, 3.98, 104, undefined],
  ['is short', 4, 3.5, 104, 'short'],
  ['is followed by an earlier one', 4, 4, 92, 'misplaced'],
  ['is followed by a later one', 4, 4, 108, 'misplaced'],
  ['wraps its clock', 4, 4, 104 - 2 ** 33 / 90_000, undefined],
])('a segment that %s', (_, seconds, length, start, fault) => {
  const timed = (start: number) => ({
    segment: { url: '', seconds },
    span: { container: 'ts', streams: [{ id: 1, type: 'video', timing: { start, length, step: 0.02 } }] },
  });
  const [own, next] = [timed(100), timed(start)];
  // It would start late as the first of its track.
  expect(faultOf(own, seconds > 4 ? timed(96) : undefined, next)).toBe(fault);
});

test('comments may stand above the first tag, and the target stands in for a missing duration', () => {
  const text =
    '# A talk\n\n#EXTM3U\n#EXT-X-TARGETDURATION:6\na.ts\n#EXTINF:,\nb.ts\n#EXTINF:-1,\nd.ts\n#EXTINF:2.5,\nc.ts\n#EXT-X-ENDLIST';
  expect(parsePlaylist(text, 'https://h.test/')).toMatchObject({
    segments: [{ seconds: 6 }, { seconds: 6 }, { seconds: 6 }, { seconds: 2.5 }],
  });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filesAmong } from '../../../src/formats/web/linked-files';
import { readVideoPage } from '../../../src/formats/web/page-videos';
import { nameInAddress, numberedNames } from '../../../src/formats/web/video-names';
import { readWebPage } from '../../../src/formats/web/web-page';
import { unfinishedAmong } from '../../../src/jobs/video/finding/added';
import { findCourse } from '../../../src/jobs/video/finding/course';
import { videosOfTab } from '../../../src/jobs/video/finding/tab-videos';
import { sourceFor } from '../../../src/model/jobs/found-video';
import { ProblemError } from '../../../src/model/problem';

const SITE = 'https://uni.test';
const { signal } = new AbortController();
const short = (url?: string) => url?.replace(SITE, '');

/** An engine that answers from these texts, by address. */
function serving(texts: Record<string, string>) {
  const requests: { url: string; headers?: object }[] = [];
  const engine = {
    async request(request, use) {
      requests.push(request);
      const text = texts[short(request.url)!];
      if (text === undefined) throw new ProblemError({ kind: 'not-found', host: 'uni.test' } as never);
      const parts = [new TextEncoder().encode(text)];
      return use({ url: request.url, status: 200, header: () => undefined, read: async () => parts.pop() });
    },
  } as never;
  return { engine, requests };
}

async function courseOf(texts: Record<string, string>, height?: number) {
  const { engine, requests } = serving(texts);
  const course = await findCourse(
    engine,
    { link: { url: `${SITE}/c/`, headers: { cookie: 'a=b' } } },
    signal,
  );
  const rows = course.videos.map(
    ({ name, sources, unlikely }) =>
      `${unlikely ? '(' : ''}${name} ${short(sourceFor(sources, height)?.url) ?? '?'}`,
  );
  return { ...course, rows, requests };
}

const list = (...links: string[]) =>
  `<ul>${links.map((link) => `<li><a href="${link}">Watch</a></li>`).join('')}</ul>`;
const master = (...heights: number[]) =>
  `#EXTM3U\n${heights.map((height) => `#EXT-X-STREAM-INF:BANDWIDTH=${height},RESOLUTION=1x${height}\n${height}/list.m3u8`).join('\n')}`;

test.each([
  ['<video src="a.mp4"></video>', ['/c/a.mp4']],
  [
    '<video><source src="/get?id=3" type="application/x-mpegURL"><source src="b.webm"></video>',
    ['/get?id=3 /c/b.webm'],
  ],
  ['<video autoplay loop muted><source src="hero.mp4"></video><audio src="a.mp3"></audio>', []],
  ['<meta property="og:video" content="https://uni.test/v.mp4?a=1&amp;b=2">', ['/v.mp4?a=1&b=2']],
  [
    '<script type="application/ld+json">{"@graph":[{"@type":"VideoObject","contentUrl":"/v/7"}]}</script>',
    ['/v/7'],
  ],
  ['<div data-setup="{&quot;sources&quot;:[{&quot;src&quot;:&quot;/x.mpd&quot;}]}"></div>', ['/x.mpd']],
  ['<div data-video-url="/x.m3u8" data-preview="/p.mp4"></div>', ['/x.m3u8']],
  [String.raw`<script>push("{\"u\":\"\\/x.m3u8?a=1\u0026b=2\"}")</script>`, ['/x.m3u8?a=1&b=2']],
  ['<script>load(base + "/master.m3u8"); load(`/${id}/index.m3u8`); label("a.mp4")</script>', []],
  [
    '<script>[{file:"/f3.mp4",label:"360p"},{file:"/9a.mp4",label:"720p"}]</script>',
    ['/f3.mp4@360 /9a.mp4@720'],
  ],
  [
    '<a href="t_720p.mp4">HD</a><a href="t_360p.mp4">Small</a><a href="u.mp4">U</a>',
    ['/c/t_720p.mp4@720 /c/t_360p.mp4@360', '/c/u.mp4'],
  ],
  ['<iframe src="/player?src=%2Fv%2Fa.m3u8"></iframe>', ['/v/a.m3u8']],
])('%s', (html, expected) => {
  const { videos } = readVideoPage(html, `${SITE}/c/`);
  expect(
    videos.map(({ sources }) =>
      sources.map(({ url, height }) => short(url) + (height ? `@${height}` : '')).join(' '),
    ),
  ).toEqual(expected);
});

test('no markup makes the reader throw', () => {
  const parts = [
    '<video',
    '<source',
    '<a',
    '<iframe',
    '<script',
    '</script>',
    '</video>',
    ' src=',
    ' href=',
    ' data-x=',
    ' type=ld+json',
    '>',
    '"',
    '//[',
    '%',
    'a.mp4',
    '/b.m3u8',
    '{',
    '<title>',
    ' | ',
  ];
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...parts), { maxLength: 20 }),
      (markup) => void readVideoPage(markup.join(''), SITE),
    ),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['<title>Heaps | Uni</title><video src="/8f14e45f/master.m3u8"></video>', ['Heaps.mp4']],
  ['<title>Uni - Heaps: a tour</title><video src="/video.mp4"></video>', ['Heaps - a tour.mp4']],
  ['<title>Heaps - The Open School</title><h1>Heaps</h1><div data-src="/a/b.mpd"></div>', ['Heaps.mp4']],
  [
    '<title>All</title><a href="1/index.m3u8">Trees</a><a href="2/index.m3u8">Tries</a><a href="own-name.mp4">Other</a>',
    ['Trees.mp4', 'Tries.mp4', 'own-name.mp4'],
  ],
])('Pick files names the videos of %s', (html, names) => {
  const page = readWebPage(new TextEncoder().encode(html), `${SITE}/c/`);
  expect(filesAmong(page, page.links()).files.map(({ path }) => path)).toEqual(names);
});

test('an address gives no name that is a hash or a packager’s word', () => {
  const paths = [
    '/talk/hls/720p/index.m3u8',
    '/talk/1679091c/master.m3u8',
    '/talk/0b9e3f52-7c1a-4d2e-9f00-1a2b3c4d5e6f.mpd',
    '/talk.ism/manifest',
    '/vod/a87ff679a2f3/chunklist_b800000.m3u8',
  ];
  expect(paths.map((path) => nameInAddress(SITE + path))).toEqual([
    'talk',
    'talk',
    'talk',
    'talk',
    undefined,
  ]);
});

test('a lecture’s own number gives way to its place, unless the list counts down', () => {
  const named = (...titles: string[]) => numberedNames(titles.map((title) => title.split('+')));
  expect(
    named(
      'Lecture 0: Start',
      '1.2 Sets (12:30)',
      '3D graphics',
      '10 tips',
      '5 Five',
      'Lesson 6+Trees',
      'Lecture 7',
    ),
  ).toEqual(['01 Start', '02 Sets', '03 3D graphics', '04 10 tips', '05 Five', '06 Trees', '07 Lecture 7']);
  expect(named('2. End', '1. Start')).toEqual(['01 2. End', '02 1. Start']);
});

test('navigation, trailers, quizzes and neighbours’ addresses are no lectures', async () => {
  const frame = (title: string, body: string) =>
    `<title>CS 1 - ${title} - Uni Online</title><nav>${list('/about', '4', '1')}</nav><video src="/trailer.mp4"></video>${body}`;
  const { rows, requests, heights } = await courseOf(
    {
      '/c/': `<title>CS 1</title><header>${list('/about', '/logout')}</header><a href="3">Continue</a>
        ${list('1', '2', '2?t=30', 'quiz', '3', 'gone', 'notes.pdf', '4')}<a href="https://other.test/">Partner</a>`,
      '/about': frame('About', '<video src="/campus.mp4"></video>'),
      '/c/1': frame('Start', '<script>now("/v/1/master.m3u8"); next("/v/2/master.m3u8")</script>'),
      '/c/2': frame('Sets', '<script>back("/v/1/master.m3u8"); now("/v/2/master.m3u8")</script>'),
      '/c/2?t=30': frame('Sets', '<script>now("/v/2/master.m3u8")</script>'),
      '/c/quiz': '<title>Quiz</title><p>Questions',
      '/c/3': frame('Maps', '<video><source src="/m-1080p.mp4"><source src="/m-480p.mp4"></video>'),
      '/c/4': frame('End', '<iframe src="https://player.test/e/4"></iframe>'),
      'https://player.test/e/4': '<video src="4.mp4"></video>',
      '/v/1/master.m3u8': master(360, 720),
    },
    720,
  );
  expect(rows).toEqual([
    '01 Start /v/1/master.m3u8',
    '02 Sets /v/2/master.m3u8',
    '03 Maps /m-480p.mp4',
    '04 gone ?',
    '05 End https://player.test/e/4.mp4',
    expect.stringMatching(/^\(.* \/trailer.mp4/),
    expect.stringMatching(/^\(.* \/campus.mp4/),
  ]);
  expect(heights).toEqual([1080, 720, 480, 360]);
  expect(requests.filter(({ url }) => /logout|other|pdf/.test(url))).toEqual([]);
  expect(requests.find(({ url }) => url.includes('player'))).toMatchObject({
    headers: undefined,
    referrer: `${SITE}/`,
  });
});

test('lectures may be under weeks, on a next page, linked as files, or all drawn by scripts', async () => {
  const lecture = (name: string) =>
    `<title>Uni</title><h1>${name}</h1><video src="/${name}/video.mp4"></video>`;
  const pages = { '/c/a': lecture('Ants'), '/c/b': lecture('Bees') };
  const both = ['01 Ants /Ants/video.mp4', '02 Bees /Bees/video.mp4'];
  expect(
    (await courseOf({ ...pages, '/c/': list('w1', 'w2'), '/c/w1': list('a', './'), '/c/w2': list('b') }))
      .rows,
  ).toEqual(both);
  expect(
    (
      await courseOf({
        ...pages,
        '/c/': `${list('a')}<nav><a rel=next href="?p=2">2</a></nav>`,
        '/c/?p=2': list('b'),
      })
    ).rows,
  ).toEqual(both);
  const rowOf = (name: string) => `<tr><td>${name}<td><a href="/${name}/video.mp4">Download</a></tr>`;
  expect((await courseOf({ '/c/': `<table>${rowOf('Ants')}${rowOf('Bees')}</table>` })).rows).toEqual(both);
  const shell = '<title>Uni</title><div id=app></div><script src=app.js></script>';
  expect(
    (await courseOf({ '/c/': '<a href=a>Ants</a><a href=b>Bees</a>', '/c/a': shell, '/c/b': shell })).rows,
  ).toEqual(['01 Ants ?', '02 Bees ?']);
  await expect(courseOf({ '/c/': list('a'), '/c/a': '<p>Text' })).rejects.toThrow();
});

test('a week or a next page that cannot be read is listed, and not passed over', async () => {
  const pages = { '/c/a': '<title>Ants</title><video src="/a.mp4"></video>', '/c/w1': list('a') };
  const next = '<nav><a rel=next href="?p=2">More</a><a href="about">About</a></nav>';
  for (const index of [list('w1', 'w2'), list('a') + next]) {
    const { videos } = await courseOf({ ...pages, '/c/': index });
    expect(videos.map(({ problem }) => problem?.kind)).toEqual([undefined, 'not-found']);
  }
});

test('a finished lecture is known under a new number, unless only its number tells it from others', () => {
  const course = { url: `${SITE}/c/`, name: 'C' };
  const [own, index] = [
    { url: `${SITE}/c/a`, title: 'Ants', course },
    { url: course.url, course },
  ];
  const file = (name: string, page) => ({ url: `${SITE}/${name}`, name, page });
  const downloads = [file('01 Ants.mp4', own), file('02 Video.mp4', index)].map((given) => ({
    given,
    status: { state: 'saved' },
  }));
  const files = [file('02 Ants.mp4', own), file('03 Video.mp4', index)];
  expect(unfinishedAmong(files, { downloads: downloads as never, groups: [] })).toEqual([files[1]]);
});

test('a tab’s video is one entry, whatever its player has loaded', async () => {
  const part = '#EXTM3U\n#EXTINF:1,\na.ts\n#EXT-X-ENDLIST';
  const { engine } = serving({
    '/v/master.m3u8': master(360, 720),
    '/v/360/list.m3u8': part,
    '/v/720/list.m3u8': part,
  });
  const loaded = ['/v/master.m3u8', '/v/360/list.m3u8', '/v/720/list.m3u8'].map((path) => ({
    url: SITE + path,
  }));
  const videos = await videosOfTab(
    engine,
    [
      {
        url: `${SITE}/c/1`,
        loaded: [],
        html: '<title>Heaps | Uni</title><h2>Demo</h2><video src="/demo.webm"></video>',
      },
      {
        url: `${SITE}/player`,
        loaded,
        html: '<video src="blob:x"></video><script>next("/w/master.m3u8")</script>',
      },
    ],
    signal,
  );
  expect(videos.map(({ name, sources, heights }) => [name, short(sourceFor(sources)?.url), heights])).toEqual(
    [
      ['Demo', '/demo.webm', []],
      ['Heaps', '/v/master.m3u8', [720, 360]],
    ],
  );
});

import { expect, test } from 'vitest';
import { linksOf } from '../../../src/formats/web/page-links';
import { encodingOf, PageText } from '../../../src/formats/web/page-text';
import { parseSitemap } from '../../../src/formats/web/sitemap';
import { hasSamples, sample } from './samples';

const H = 'http://h.test';
function links(content, { kind = 'html', charset, address = `${H}/d/page.html` } = {}) {
  const bytes = new Uint8Array(Buffer.from(content));
  const text = new PageText(bytes, encodingOf(bytes, kind, charset));
  return linksOf(text, kind, address).map(({ role, url }) => `${role} ${url.replace(H, '')}`);
}

test.each([
  ['<svg><title/></svg><a href="a.html" href="b.html">', ['link /d/a.html']],
  [
    '<A HREF=a.html>x</a><a href=" ../b?x=1&amp;y=2&copy=3#top "><a href="#top">',
    ['link /d/a.html', 'link /b?x=1&y=2&copy=3'],
  ],
  ['<img src="a.png"><base href="/e/"><a href="#top">', ['part /e/a.png', 'base /e/', 'link /e/']],
  ['<picture><source srcset="a,1.png 1x, b.png 2x"></picture>', ['part /d/a,1.png', 'part /d/b.png']],
  [
    '<video src=v.mp4 poster=p.jpg><track src=t.vtt></video>',
    ['part /d/v.mp4', 'part /d/p.jpg', 'part /d/t.vtt'],
  ],
  [
    '<frameset><frame src="f.html"></frameset><iframe src="i.html"></iframe>',
    ['part /d/f.html', 'part /d/i.html'],
  ],
  [`<meta http-equiv="Refresh" content="0; URL='n.html'">`, ['link /d/n.html']],
  [
    '<p style="background:url(&quot;a b.png&quot;)"><style>p{background:url( c.png )}</style>',
    ['part /d/a%20b.png', 'part /d/c.png'],
  ],
  [
    '<link rel="Shortcut Icon" href=i.ico><link rel=next href=2.html><link rel=preconnect href=//x.test>',
    ['part /d/i.ico', 'link /d/2.html'],
  ],
  [
    '<!-- <a href=no> --><script>"<a href=no>"</script><a href="mailto:a@b"><a href="javascript:x()"><img src="data:,"><img src>',
    [],
  ],
  [
    '<noscript><img src=n.png /></noscript><svg><use href="s.svg#i"/></svg>',
    ['part /d/n.png', 'part /d/s.svg'],
  ],
])('%s', (html, expected) => expect(links(html)).toEqual(expected));

test('stylesheets', () => {
  const css = String.raw`@import "a.css"; @import url('b.css') print; @namespace url(http://n.test/); /* url(no) */
    p { content: "url(no)"; background: URL(c\(1\).png), image-set("d.png" 1x type("image/png")); fill: url(#g) }`;
  expect(links(css, { kind: 'css' })).toEqual([
    'part /d/a.css',
    'part /d/b.css',
    'part /d/c(1).png',
    'part /d/d.png',
  ]);
});

test('in a legacy encoding, a path is sent as UTF-8 and a query as it is written', () => {
  const page = Buffer.from('<meta charset="shift_jis"><a href="\x95\x5c.html?q=\x82\xa0">', 'latin1');
  expect(links(page)).toEqual([`link /d/${encodeURI('表')}.html?q=%82%A0`]);
  expect(links(Buffer.from('<a href="\xe4">', 'latin1'), { charset: 'windows-1251' })).toEqual([
    `link /d/${encodeURI('д')}`,
  ]);
  expect(links(Buffer.from('\ufeff<a href="é">', 'utf16le'))).toEqual(['link /d/%C3%A9']);
});

test('sitemaps', () => {
  expect(
    parseSitemap(
      `<urlset><url><loc> ${H}/a?x=1&amp;y=2 </loc></url><url><loc><![CDATA[${H}/b]]></loc></url></urlset>`,
    ).pages,
  ).toEqual([`${H}/a?x=1&y=2`, `${H}/b`]);
  expect(parseSitemap(`<sitemapindex><sitemap><loc>${H}/s.xml</loc></sitemap></sitemapindex>`)).toEqual({
    pages: [],
    sitemaps: [`${H}/s.xml`],
  });
});

test.skipIf(!hasSamples)('directory listings give their entries, and no page for each way to sort', () => {
  const entries = (name, folder) =>
    links(sample(`listings/${name}.html`), { address: H + folder })
      .filter((link) => link.startsWith(`link ${folder}`))
      .map((link) => link.slice(`link ${folder}`.length))
      .filter(Boolean);
  expect(entries('nginx', '/atomic/fedora/')).toEqual([
    'deltas/',
    'objects/',
    'refs/',
    'state/',
    'config',
    'summary',
  ]);
  const rows = [...sample('listings/apache.html').matchAll(/<td><a href="([^/"][^"]*)"/g)].map(
    ([, name]) => name,
  );
  expect(rows).toContain('gchq-challenge/');
  expect(entries('apache', '/nick/pub/')).toEqual(rows);
});

test.each([
  [
    '<img data-src=a.png data-srcset="b.png 2x" data-original="/thumb/7"><div data-bg="url(c.jpg)" data-url="/api">',
    ['part /d/a.png', 'part /d/b.png', 'part /thumb/7', 'part /d/c.jpg'],
  ],
  ['<span data-original="Some words."><img data-lazy="true">', []],
  [
    '<script type=importmap>{"imports":{"a":"\\/js\\/a.js","lib/":"./lib/"}}</script><script type=module>import "a"; import b from "./b.js"</script>',
    ['part /js/a.js', 'prefix /d/lib/', 'name /d/a', 'part /d/b.js'],
  ],
  ['<script>Search.loadIndex("searchindex.js")</script>', ['guess /d/searchindex.js']],
  [
    '<a href="?sort=namedirfirst&order=desc"><a href="?sort=time&order=asc&limit=5"><a href="?layout=grid">',
    ['link /d/page.html', 'link /d/page.html', 'link /d/page.html'],
  ],
  ['<a href="?sort=price&order=desc">', ['link /d/page.html?sort=price&order=desc']],
])('today’s pages: %s', (html, expected) => expect(links(html)).toEqual(expected));

test('a script names its static and literal imports, and a web manifest its icons', () => {
  const script = `import a from './a.js'; export * from "/b.js?v=1"; // import './no.js'
    const text = "import './no.js'"; import(\`../c.js\`); import('./' + name); import(\`./\${name}.js\`);
    new URL('é.png', import.meta.url)`;
  expect(links(script, { kind: 'script' })).toEqual([
    'part /d/a.js',
    'part /b.js?v=1',
    'part /c.js',
    'guess /d/%C3%A9.png',
  ]);
  expect(links('import { ( "', { kind: 'script' })).toEqual([]);
  expect(links('{"icons":[{"src": "i/1.png"}]}', { kind: 'manifest' })).toEqual(['part /d/i/1.png']);
});

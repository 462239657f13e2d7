import fc from 'fast-check';
import { expect, test } from 'vitest';
import { safeName } from '../../../src/formats/files/file-name';
import { linkEdits } from '../../../src/jobs/site/export/adjust-links';
import { applyEdits } from '../../../src/jobs/site/export/byte-edits';
import { relativeLink } from '../../../src/jobs/site/export/local-paths';
import { sitePaths } from '../../../src/jobs/site/export/site-paths';

const H = 'http://h.test';

test('awkward addresses get distinct, portable paths', () => {
  const expected = {
    '/': 'index (2).html',
    '/index.html': 'index.html',
    '/list.php?page=2': 'list@page=2.php.html',
    '/Docs/a.html': 'Docs/a.html',
    '/docs/a.html': 'docs (2)/a (2).html',
    '/docs/A.html': 'docs (2)/A.html',
    '/x.html': 'x (2).html',
    '/x.html/y': 'x.html/y.html',
    '/..%2F..%2Fcon': '_.._con.html',
  };
  const paths = sitePaths(Object.keys(expected).map((path) => ({ url: H + path, type: 'text/html' })));
  expect(
    Object.fromEntries([...paths].map(([url, path]) => [url.replace(H, ''), path.replace('h.test/', '')])),
  ).toEqual(expected);
});

test('a folder and its index page with the same bytes are one file', () => {
  const paths = sitePaths(
    ['/', '/index.html'].map((path) => ({ url: H + path, type: 'text/html', sha256: 'a' })),
  );
  expect([...paths.values()]).toEqual(['h.test/index.html', 'h.test/index.html']);
});

test('no paths collide on a case-blind disk, and links between them resolve', () => {
  const piece = fc.constantFrom(
    'a',
    'A',
    '/',
    '/',
    '.html',
    '?',
    '%2F',
    ' (2)',
    'é',
    'e\u0301',
    'CON',
    '.',
    ':',
    "'",
    '%',
    'x'.repeat(240),
  );
  const url = fc.array(piece, { maxLength: 6 }).map((pieces) => new URL(`${H}/${pieces.join('')}`).href);
  fc.assert(
    fc.property(fc.uniqueArray(url, { minLength: 1, maxLength: 30 }), (urls) => {
      const files = urls.map((url) => ({ url, type: url.length % 2 ? 'text/html' : undefined }));
      expect(sitePaths(files.toReversed())).toEqual(sitePaths(files));
      const paths = [...sitePaths(files).values()];
      const folded = paths.map((path) => path.toLowerCase().normalize('NFC'));
      expect(new Set(folded).size).toBe(urls.length);
      for (const [index, path] of paths.entries()) {
        expect(folded.some((other) => other.startsWith(`${folded[index]}/`))).toBe(false);
        expect(path.split('/').map(safeName).join('/')).toBe(path);
        const from = `file:///${paths[0].split('/').map(encodeURIComponent).join('/')}`;
        expect(decodeURIComponent(new URL(relativeLink(paths[0], path), from).pathname)).toBe(`/${path}`);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

const TAKEN = {
  '/d/p.html': 'h/d/p.html',
  '/d/a.png': 'h/d/a.png',
  '/s.css?v=1': 'h/s@v=1.css',
  '/d/': 'h/d/index.html',
};
function adjusted(text, { encoding = 'latin1', ...page } = {}) {
  const original = new Uint8Array(Buffer.from(text, encoding));
  const edits = linkEdits(
    original,
    { url: `${H}/d/p.html`, path: 'h/d/p.html', type: 'text/html', ...page },
    { pathOf: (url) => TAKEN[url.replace(H, '')], folderOf: () => undefined },
  );
  const { bytes, undo } = applyEdits(original, edits);
  expect(applyEdits(bytes, undo).bytes).toEqual(original);
  return Buffer.from(bytes).toString(encoding);
}

test.each([
  [`<IMG  SRC = './a.png' >\xff\xfe\r\n<a href=#x><a href="HTTP://o.test/">`, undefined],
  [
    '<a href=/d/#top><a href="../no?a=1&amp;b=2#x">',
    `<a href=index.html#top><a href="${H}/no?a=1&amp;b=2#x">`,
  ],
  ['<img srcset="/d/a.png 1x,b.png 2x">', `<img srcset="a.png 1x,${H}/d/b.png 2x">`],
  ['<base href="/"><img src="d/a.png">', '<base href="p.html"><img src="a.png">'],
  [
    `<p style='background:url(&#39;/d/a.png&#39;),url(x\\(.png)'>`,
    `<p style='background:url(&#39;a.png&#39;),url(${H}/d/x\\(.png)'>`,
  ],
  [
    '<link rel=stylesheet href="/s.css?v=1" integrity="sha256-x" crossorigin>',
    '<link rel=stylesheet href="../s%40v%3D1.css"  >',
  ],
])('adjusts %s', (page, expected = page) => expect(adjusted(page)).toBe(expected));

test('pages keep their encoding, and learn it where only the server knew it', () => {
  expect(adjusted('\ufeff<p>語<img src="/d/a.png">', { encoding: 'utf16le' })).toBe(
    '\ufeff<p>語<img src="a.png">',
  );
  expect(adjusted('<!DOCTYPE html>\xe4', { charset: 'koi8-r' })).toBe(
    '<!DOCTYPE html><meta charset="KOI8-R">\xe4',
  );
  expect(adjusted('<meta charset=koi8-r>\xe4', { charset: 'koi8-r' })).toBe('<meta charset=koi8-r>\xe4');
});

test('adjusting any markup can be undone', () => {
  const piece = fc.constantFrom(
    '<a href=',
    '<img srcset=',
    ' style=',
    '<style>',
    '</style>',
    '<base href=',
    ' crossorigin',
    'url(',
    ')',
    '"',
    "'",
    '>',
    ' ',
    '/d/a.png',
    'x',
    '&amp;',
    '#',
    ',',
    '\xe9',
  );
  fc.assert(
    fc.property(fc.array(piece, { size: 'medium' }), (pieces) => void adjusted(pieces.join(''))),
    { seed: 1, numRuns: 2000 },
  );
});

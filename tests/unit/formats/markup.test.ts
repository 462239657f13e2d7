import { expect, test } from 'vitest';
import { parseLinkList } from '../../../src/formats/lists/link-list';
import { parseXml } from '../../../src/formats/web/markup';
import { parseSitemap } from '../../../src/formats/web/sitemap';

const LINK = 'https://h.test/a.zip';

// At these sizes a parser that searches its open elements would run for minutes.
test('unclosed tags hide no link', () => {
  expect(parseSitemap(`<urlset>${'<url>'.repeat(600_000)}<loc>${LINK}</loc>`).pages).toEqual([LINK]);
  const page = `<html>${'<font></b>'.repeat(200_000)}<svg><title/></svg><a href="${LINK}">h.test/a…</a>`;
  expect(parseLinkList(page).files).toEqual([{ url: LINK }]);
});

test('XML nests 100 levels, and no more', () => {
  expect(parseXml('<a>'.repeat(100)).children).toHaveLength(1);
  expect(() => parseXml('<a>'.repeat(101))).toThrow('unusable-entry');
  expect(() => parseLinkList(`<metalink>${'<file>'.repeat(600_000)}</metalink>`)).toThrow(
    expect.objectContaining({
      problem: { kind: 'unusable-entry', detail: expect.stringMatching(/100 levels/) },
    }),
  );
});

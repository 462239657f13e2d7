import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseRobots } from '../../../src/formats/web/robots';
import { hasSamples, sample, samplePath } from './samples';

test('the group for KeepBytes outranks the general one', () => {
  const text =
    'Sitemap: http://h.test/map.xml\nUser-agent: *\nDisallow: /\n\nUser-agent: keepbytes\nDisallow: /a\nCrawl-delay: 1.5';
  const robots = parseRobots(text, 'http://h.test');
  expect([robots.allows('http://h.test/a'), robots.allows('http://h.test/b')]).toEqual([false, true]);
  expect(robots).toMatchObject({ crawlDelayMs: 1500, sitemaps: ['http://h.test/map.xml'] });
});

/** A run of protobuf text strings, as the text that their bytes are in UTF-8. */
function textOf(quoted) {
  const escaped = [...quoted.matchAll(/"((?:\\.|[^"\\])*)"/g)].map(([, part]) => part).join('');
  const bytes = Buffer.from(escaped)
    .toString('latin1')
    .replace(/\\x(..)|\\(.)/g, (_, hex, letter) =>
      hex ? String.fromCharCode(parseInt(hex, 16)) : ({ n: '\n', r: '\r', t: '\t' }[letter] ?? letter),
    );
  return new TextDecoder().decode(Buffer.from(bytes, 'latin1'));
}

test.skipIf(!hasSamples)('the standard cases of the robots.txt specification tests', () => {
  const wrong = [];
  let cases = 0;
  for (const file of readdirSync(samplePath('robots'))) {
    for (const block of sample(`robots/${file}`).split('robotstxt:').slice(1)) {
      const [text, ...expectations] = block.split('testurl:');
      for (const expectation of expectations.filter((part) => !part.includes('GOOGLE_SPECIFIC'))) {
        const [url, agent] = expectation.split(/useragent:|expected_outcome:/).map(textOf);
        const allowed = parseRobots(textOf(text), new URL(url).origin, agent).allows(url);
        if (allowed === expectation.includes('DISALLOWED'))
          wrong.push([file, textOf(text), url, agent, allowed]);
        cases++;
      }
    }
  }
  expect(wrong).toEqual([]);
  expect(cases).toBe(76);
});

test('an escaped letter or tilde is that character, and a Sitemap line ends no group', () => {
  const text =
    'User-agent: *\nSitemap: http://h.test/m.xml\nUser-agent: other\nDisallow: /~a\nDisallow: /%7eb\nDisallow: /c%2Fd';
  const { allows } = parseRobots(text, 'http://h.test');
  const paths = ['/~a', '/%7Ea', '/~b', '/%7E%62', '/c%2fd', '/c/d'];
  expect(paths.filter((path) => allows(`http://h.test${path}`))).toEqual(['/c/d']);
});

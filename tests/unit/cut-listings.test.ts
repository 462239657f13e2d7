import { expect, test } from 'vitest';
import { replyOf } from '../../src/engine/reply';
import { isUnended } from '../../src/formats/web/markup';
import { readWebPage } from '../../src/formats/web/web-page';
import { indexTree } from '../../src/handlers/folders/index-page';
import { davTree } from '../../src/handlers/folders/webdav';
import { changesBetween } from '../../src/model/jobs/listing-changes';

const TOP = 'https://a.test/pub/';
const NAMES = ['x.bin', 'y.bin', 'z.bin'];
const link = (name: string) => `<a href="${name}">${name}</a>`;
const page = (list: string) => `<html><head><title>Index of /pub/</title></head><body>${list}</body></html>`;
const resource = (name: string, type = '') =>
  `<D:response><D:href>/pub/${name}</D:href><D:resourcetype>${type}</D:resourcetype></D:response>`;
const answering =
  (body: string, status = 200) =>
  async ({ url }) =>
    replyOf(new Response(body, { status }), url);
const read = (html: string) => readWebPage(new TextEncoder().encode(html), TOP);
const earlier = (folder = '') => ({
  files: [...NAMES, 'dropped.bin'].map((name) => ({ path: folder + name, url: TOP + folder + name })),
});

test.each([
  page(`<pre>${NAMES.map(link).join('\n')}</pre>`),
  page(`<table>${NAMES.map((name) => `<tr><td>${link(name)}`).join('')}</table>`),
  page(NAMES.map((name) => `<div>${link(name)}</div>`).join('')),
])('wherever index %# is cut, no file that the host has is gone', async (html) => {
  for (let end = html.indexOf('<body>'); end <= html.length; end++) {
    const cut = html.slice(0, end);
    const top = changesBetween(earlier(), await indexTree(read(cut), answering('')));
    const sub = changesBetween(earlier('sub/'), await indexTree(read(page(link('sub/'))), answering(cut)));
    expect([...top.gone, ...sub.gone].filter((path) => !path.endsWith('dropped.bin'))).toEqual([]);
    if (cut === html) expect([top.gone, sub.gone]).toEqual([['dropped.bin'], ['sub/dropped.bin']]);
  }
});

test('wherever a WebDAV listing is cut, nothing is gone', async () => {
  const xml = `<D:multistatus xmlns:D="DAV:">${resource('', '<D:collection/>')}${NAMES.map((name) => resource(name)).join('')}</D:multistatus>`;
  for (let end = xml.indexOf('</D:response>'); end <= xml.length; end++) {
    const tree = await davTree(TOP, answering(xml.slice(0, end), 207));
    expect(changesBetween(earlier(), tree!).gone).toEqual(end < xml.length ? [] : ['dropped.bin']);
  }
});

test('end tags that HTML may leave out are not missed, and an error page does not end a list', () => {
  expect(isUnended(`<html><body><ul><li>${link('a')}</ul>`, 'html')).toBe(false);
  expect(isUnended(`<title>Index of /</title>${link('a')}`, 'html')).toBe(false);
  expect(isUnended(`<html><pre>${link('a')}${page('Internal error')}`, 'html')).toBe(true);
});

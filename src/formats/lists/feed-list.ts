import type { LinkSet } from './link-set';
import { scanMarkup } from '../web/markup';
import { unusable } from '../unusable';
import { parseUrl } from '../links/url';

const ITEM = /^(item|(atom:)?entry)$/;

export function isFeed(text: string): boolean {
  const root = /^\s*(?=<)[^]*?<([a-z][\w:]*)/i.exec(text.slice(0, 4096).replace(/<!--[^]*?-->/g, ''))?.[1];
  return /^(rss|(\w+:)?feed|rdf:rdf)$/i.test(root ?? '');
}

/** The files that the items of an RSS or Atom feed enclose. Their stated lengths are often made up, and are not used. */
export function readFeed(xml: string, found: LinkSet): void {
  let base: string | undefined;
  let item: { enclosed: string[]; media: string[]; base?: string } | undefined;
  let [files, bare] = [0, 0];
  const endItem = (): void => {
    if (!item) return;
    // Media RSS repeats the enclosure, or offers one file in several forms.
    const links = item.enclosed.length > 0 ? item.enclosed : item.media.slice(0, 1);
    for (const link of links) {
      const url = parseUrl(link.trim(), item.base)?.href;
      if (url)
        found.attempt(
          () => found.add({ url }),
          () => url,
        );
      else found.reject(link, { kind: 'not-a-link', text: link });
    }
    files += links.length;
    if (links.length === 0) bare++;
    item = undefined;
  };
  scanMarkup(xml, 'xml', {
    onStart(tag, attributes) {
      const ownBase = attributes['xml:base'] && parseUrl(attributes['xml:base'], base)?.href;
      const link = attributes.url ?? attributes.href ?? attributes['rdf:resource'];
      if (ITEM.test(tag)) {
        endItem();
        item = { enclosed: [], media: [], base: ownBase ?? base };
      } else if (!item) base = ownBase ?? base;
      else if (link && (/(^|:)enclosure$/.test(tag) || attributes.rel === 'enclosure'))
        item.enclosed.push(link);
      else if (link && tag === 'media:content') item.media.push(link);
    },
    onEnd: (tag) => ITEM.test(tag) && endItem(),
  });
  endItem();
  if (files === 0)
    throw unusable('No item of this feed encloses a file. To keep the pages that it lists, reap their site.');
  if (bare > 0) found.note('Items of the feed that enclose no file', String(bare));
}

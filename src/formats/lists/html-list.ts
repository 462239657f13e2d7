import { linksInProse } from './line-links';
import type { LinkSet } from './link-set';
import { scanMarkup } from '../web/markup';
import { typedLink } from '../links/typed-link';
import { parseUrl } from '../links/url';

export const HTML_MARK = /<(?:!doctype html|html[\s>]|a\s[^<>]*href\s*=)|^\s*<(?:\?xml|[a-z]+[\s>])/i;

const LINK_ATTRIBUTES = new Map([
  ['a', 'href'],
  ['area', 'href'],
  ['audio', 'src'],
  ['video', 'src'],
  ['source', 'src'],
]);

/** What a page links to or plays, and links written out in its text. */
export function readHtmlList(html: string, found: LinkSet): void {
  let base: string | undefined;
  let text = '';
  const add = (url: string): void =>
    found.attempt(
      () => found.add({ url }),
      () => url,
    );
  const endText = (isProse: boolean): void => {
    for (const link of isProse ? linksInProse(text) : []) if (URL.canParse(link)) add(typedLink(link));
    text = '';
  };
  scanMarkup(html, 'html', {
    onText: (part) => (text += part),
    onStart(tag, attributes) {
      endText(true);
      if (tag === 'base') base ??= parseUrl(attributes.href ?? '')?.href;
      const link = attributes[LINK_ATTRIBUTES.get(tag) ?? '']?.trim();
      if (!link || link.startsWith('#')) return;
      const url = parseUrl(link.startsWith('//') && !base ? `https:${link}` : link, base);
      if (!url)
        found.note('Links relative to an unknown address were left out (reap the page instead)', link);
      else if (url.host) add(url.href);
    },
    // A link's own text is often a shortened form of it.
    onEnd: (tag) => endText(!['a', 'script', 'style'].includes(tag)),
  });
  endText(true);
}

/** The whole addresses that a part of a page links to. */
export function linksBehindWords(html: string): string[] {
  const links: string[] = [];
  scanMarkup(html, 'html', {
    onStart: (tag, { href = '' }) => /^a(rea)?$/.test(tag) && /^(https?|ftp):/.test(href) && links.push(href),
  });
  return links;
}

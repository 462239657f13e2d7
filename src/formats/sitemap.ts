import { Parser } from 'htmlparser2';
import { parseUrl } from './url';

export interface Sitemap {
  pages: string[];
  sitemaps: string[];
}

export function isSitemap(xml: string): boolean {
  return /<(\w+:)?(urlset|sitemapindex)[\s>]/.test(xml.slice(0, 4096));
}

/** A sitemap or an index of sitemaps. */
export function parseSitemap(xml: string): Sitemap {
  const found: Sitemap = { pages: [], sitemaps: [] };
  let list = found.pages;
  let text = '';
  new Parser(
    {
      onopentagname(name) {
        if (/(^|:)sitemapindex$/.test(name)) list = found.sitemaps;
        text = '';
      },
      ontext: (part) => (text += part),
      onclosetag(name) {
        const url = /(^|:)loc$/.test(name) ? parseUrl(text.trim()) : undefined;
        if (url && /^https?:$/.test(url.protocol)) list.push(url.href);
      },
    },
    { xmlMode: true },
  ).end(xml);
  return found;
}

import { scanMarkup } from './markup';
import { parseUrl } from '../links/url';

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
  scanMarkup(xml, 'xml', {
    onStart(tag) {
      if (/(^|:)sitemapindex$/.test(tag)) list = found.sitemaps;
      text = '';
    },
    onText: (part) => (text += part),
    onEnd(tag) {
      const url = /(^|:)loc$/.test(tag) ? parseUrl(text.trim()) : undefined;
      if (url && /^https?:$/.test(url.protocol)) list.push(url.href);
      text = '';
    },
  });
  return found;
}

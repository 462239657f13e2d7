/** What a page that came in place of a file offers: a way on, a login, a folder's entries, links to files. */
import type { Bytes } from '../../lib/bytes';
import { refreshOf } from './html-links';
import type { FoundLink } from './linked-files';
import { scanMarkup } from './markup';
import { linksOf } from './page-links';
import { readVideoPage, videoLinksOf } from './page-videos';
import { encodingOf, PageText } from './page-text';
import { parseUrl } from '../links/url';

export interface Form {
  id?: string;
  /** Its action, with its hidden fields as the query. */
  url: string;
}

export interface WebPage {
  url: string;
  title: string;
  html: string;
  forwardsTo?: string;
  /** How long a browser would wait before it goes there. */
  countdownMs: number;
  asksForPassword: boolean;
  /** A server's own index of a folder. */
  isListing: boolean;
  forms: Form[];
  /** Read when asked for, since most pages are only passed through. */
  links(): FoundLink[];
}

/** A later refresh ends a session or reloads news. */
const LONGEST_COUNTDOWN_S = 60;
const LISTING_TITLE = /^(Index of |Directory listing (for|of) )/i;
/** Apache's links to sort by, Caddy's and rclone's table, and IIS's rows. They outlast a custom title. */
const LISTING_MARK =
  /href="\?C=[NMSD](;|&amp;)O=[AD]|<table aria-describedby="summary"|>\[To Parent Directory\]<|&lt;dir&gt; <A HREF=/;
/** Sound players and countdowns get their address from a script or a data attribute. JSON may escape its slashes. */
const QUOTED_FILE =
  /["']([^"'\s<>]{1,2000}\.(?:mp3|zip|7z|[gx]z|iso|exe|dmg|pdf)(?:\?[^"'\s<>]{0,2000})?)(?=["'])/gi;

export function readWebPage(
  bytes: Bytes,
  url: string,
  headers: { charset?: string; refresh?: string } = {},
): WebPage {
  const encoding = encodingOf(bytes, 'html', headers.charset);
  const html = new TextDecoder(encoding).decode(bytes);
  const { title, base = '', refresh, asksForPassword, forms, anchors } = scan(html);
  const resolve = (link: string): URL | undefined => parseUrl(link, parseUrl(base, url)?.href ?? url);
  const { seconds = Infinity, link = '' } = refreshOf(headers.refresh ?? refresh ?? '') ?? {};
  const target = seconds <= LONGEST_COUNTDOWN_S ? resolve(link.trim()) : undefined;

  function links(): FoundLink[] {
    const tagged = linksOf(new PageText(bytes, encoding), 'html', url)
      .filter(({ role }) => role === 'link' || role === 'part')
      .map(({ url, role, written }) => ({ url, embedded: role === 'part', ...anchors.get(written) }));
    const quoted = [...html.matchAll(QUOTED_FILE)].flatMap(([, text = '']) => {
      const link = text.replaceAll('\\/', '/').replace(/\\u0026|&amp;/g, '&');
      // A bare name is more often a label than an address.
      const file = link.includes('/') ? resolve(link) : undefined;
      return file ? { url: file.href, embedded: true } : [];
    });
    return [...tagged, ...quoted, ...videoLinksOf(readVideoPage(html, url))];
  }

  return {
    url,
    title,
    html,
    asksForPassword,
    links,
    forwardsTo: target && /^(https?|ftp):$/.test(target.protocol) ? target.href : undefined,
    countdownMs: target ? seconds * 1000 : 0,
    isListing: new URL(url).pathname.endsWith('/') && (LISTING_TITLE.test(title) || LISTING_MARK.test(html)),
    forms: forms.flatMap(({ id, action, fields }) => {
      const sent = resolve(action);
      for (const [name, value] of fields) sent?.searchParams.set(name, value);
      return sent ? { id, url: sent.href } : [];
    }),
  };
}

interface Scanned {
  title: string;
  base?: string;
  refresh?: string;
  asksForPassword: boolean;
  forms: { id?: string; action: string; fields: Map<string, string> }[];
  /** By their `href`, without a fragment. */
  anchors: Map<string, Pick<FoundLink, 'text' | 'download'>>;
}

function scan(html: string): Scanned {
  const found: Scanned = { title: '', asksForPassword: false, forms: [], anchors: new Map() };
  let title: { text: string } | undefined;
  let reading: { text: string } | undefined;
  scanMarkup(html, 'html', {
    onStart(tag, { id, href, download, action = '', name, value = '', content, ...others }) {
      const type = others.type?.toLowerCase();
      if (tag === 'title' && !title) reading = title = { text: '' };
      if (tag === 'base') found.base ??= href;
      if (tag === 'meta' && others['http-equiv']?.toLowerCase() === 'refresh') found.refresh ??= content;
      if (tag === 'form') found.forms.push({ id, action, fields: new Map() });
      if (tag === 'input' && type === 'password') found.asksForPassword = true;
      if (tag === 'input' && type === 'hidden' && name) found.forms.at(-1)?.fields.set(name, value);
      if (tag !== 'a' || !href) return;
      const link = href.trim().replace(/#.*/s, '');
      const earlier = found.anchors.get(link);
      const anchor = { text: earlier?.text ?? '', download: earlier?.download ?? download };
      found.anchors.set(link, anchor);
      reading = anchor.text.trim() ? undefined : anchor;
    },
    onEnd(tag) {
      if (tag === 'a' || tag === 'title') reading = undefined;
    },
    onText(text) {
      if (reading) reading.text += text;
    },
  });
  return { ...found, title: title?.text.trim().replace(/\s+/g, ' ') ?? '' };
}

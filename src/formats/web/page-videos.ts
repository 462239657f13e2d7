// The videos that a page plays, and the links by which it may lead to more.
import type { VideoSource } from '../../model/jobs/found-video';
import { keyOf } from '../../model/link';
import { parseUrl } from '../links/url';
import type { FoundLink } from './linked-files';
import { scanMarkup } from './markup';
import { identityOf, videoAt } from './video-addresses';
import { namesOnPage, withoutSite } from './video-names';

/** Where a page names a video, the surest first. Its metadata may name a preview, and its scripts anything. */
const PLACES = ['element', 'attribute', 'script-playlist', 'metadata', 'script', 'link'] as const;
type Place = (typeof PLACES)[number];

export interface PageVideo {
  place: Place;
  /** Its own, or the heading above it. */
  title?: string;
  sources: VideoSource[];
}

export interface Anchor {
  url: string;
  position: number;
  text: string;
  /** The words of its list item or table row, or else the heading above it. */
  around: { text: string };
  /** The number of the outermost list or table that it is in, or 0. */
  list: number;
  /** It is in the page's navigation, header or footer. */
  isAside: boolean;
  isNext: boolean;
}

export interface VideoPage {
  url: string;
  fullTitle: string;
  /** Without the site's name. */
  title: string;
  heading: string;
  /** The surest first. */
  videos: PageVideo[];
  /** Pages that it shows inside itself, which may be players. */
  frames: string[];
  anchors: Anchor[];
  /** It has a player, or is drawn by scripts altogether. */
  mayPlay: boolean;
}

const ADDRESS =
  /["'`]([^"'`\s<>]{1,2000}?\.(?:m3u8|mpd|mp4|m4v|webm|mov|mkv|ogv)(?:\?[^"'`\s<>]{0,2000}?)?)\\?(?=["'`])/gi;
const LABEL = /\b(?:label|res|resolution|quality|height|size)\\?["']?\s*:\s*\\?["']?([\w ]{2,12})/i;
const LABEL_AS_KEY = /(\d{3,4}p?|hd|sd|high|low)\\?["']?\s*:\s*\\?$/i;
const ADDRESS_ATTRIBUTE = /^data-(.*-)?(src|source|url|file|hls|dash|mp4|stream|video|playlist|manifest)$/;
const NO_LECTURE = /preview|poster|thumb|teaser|trailer|background|-bg\b/;
const PLAYER = /player|video|wistia|vimeo|youtu|kaltura|panopto|brightcove|\bplyr|\bhls\b|embed/i;
const PLAYER_CALL = /\b(jwplayer|videojs|new (Hls|Plyr|Clappr|shaka)|dashjs)\b|\.(m3u8|mpd)\b/;
const ASIDES = ['nav', 'header', 'footer'];
const LISTS = ['ul', 'ol', 'table'];
/** A page with scripts and fewer letters than this is drawn by them. */
const LEAST_TEXT = 80;
/** An element that is never closed would hold the rest of the page. */
const MOST_TEXT = 2000;
/** How far from an address its label is looked for. */
const LABEL_REACH = 200;

export function readVideoPage(html: string, url: string): VideoPage {
  const found: PageVideo[] = [];
  const byIdentity = new Map<string, PageVideo>();
  const frames = new Set<string>();
  const anchors: Anchor[] = [];
  const meta = new Map<string, string>();
  const depth = { aside: 0, list: 0, lists: 0 };
  const open = new Map<string, { text: string }>();
  let base = url;
  let title: { text: string } | undefined;
  let main: { text: string } | undefined;
  let heading = { text: '' };
  let element: PageVideo | undefined;
  let isDecoration = false;
  let [hasPlayer, hasScript, letters] = [false, false, 0];

  /** Puts it with the video that has another form of it, or with `video`. */
  function add(place: Place, source: VideoSource | undefined, video?: PageVideo): PageVideo | undefined {
    if (!source) return undefined;
    const known = byIdentity.get(identityOf(source));
    const own = (video?.sources.length ? video : (known ?? video)) ?? {
      place,
      title: tidy(heading.text),
      sources: [],
    };
    if (own.sources.length === 0) found.push(own);
    if (PLACES.indexOf(place) < PLACES.indexOf(own.place)) own.place = place;
    if (own.sources.every((other) => other.url !== source.url)) own.sources.push(source);
    byIdentity.set(identityOf(source), own);
    return own;
  }

  function addFrame(link = ''): void {
    const frame = link.trim() ? parseUrl(link.trim(), base) : undefined;
    if (frame && /^https?:$/.test(frame.protocol) && !add('element', videoAt(frame.href, base))) {
      frames.add(keyOf(frame.href));
      // A player is often told its video in its own address.
      for (const value of frame.searchParams.values())
        if (/^(https?:)?\//.test(value)) add('attribute', videoAt(value, frame.href));
    }
  }

  function addQuoted(code: string, place?: Place): void {
    const text = code.replace(/\\+\/|\\u002f/gi, '/').replace(/\\u0026|&amp;/g, '&');
    let last: PageVideo | undefined;
    for (const { 0: whole, 1: link = '', index } of text.matchAll(ADDRESS)) {
      const before = text.slice(Math.max(0, index - LABEL_REACH), index).replace(/^[^]*[{}]/, '');
      const after = text
        .slice(index + whole.length, index + whole.length + LABEL_REACH)
        .replace(/[{}][^]*/, '');
      const source = videoAt(link, base, '', (LABEL_AS_KEY.exec(before) ?? LABEL.exec(before + after))?.[1]);
      // What follows `+` or holds `${` is only a part of an address, and a bare name may be a label.
      if (!source || /\+\s*$/.test(before) || /\$\{|\{\{/.test(link)) continue;
      if (!source.isPlaylist && !link.includes('/') && !/(src|file|url|source)\W*$/i.test(before)) continue;
      const isQualityOfLast =
        source.height && last?.sources.every(({ height }) => height && height !== source.height);
      const own = place ?? (source.isPlaylist ? 'script-playlist' : 'script');
      last = add(own, source, element ?? (isQualityOfLast ? last : undefined));
    }
  }

  function addLinkedData(json: string): void {
    try {
      JSON.parse(json, (_, value: Record<string, unknown> | null) => {
        if (!String(value?.['@type']).includes('VideoObject')) return value;
        const { contentUrl, embedUrl, name } = value ?? {};
        hasPlayer = true;
        const video = typeof contentUrl === 'string' && add('metadata', videoAt(contentUrl, base, 'video/'));
        if (video && typeof name === 'string') video.title = name;
        if (!video && typeof embedUrl === 'string') addFrame(embedUrl);
        return value;
      });
    } catch {
      addQuoted(json, 'metadata');
    }
  }

  function addMedia(tag: string, attributes: Record<string, string>): void {
    const { src, type, label, size, res, 'data-res': dataRes, 'data-quality': quality } = attributes;
    if (tag === 'video' || tag === 'video-js') {
      isDecoration = 'autoplay' in attributes && 'loop' in attributes && !('controls' in attributes);
      const own = attributes.title ?? attributes['aria-label'] ?? heading.text;
      element = isDecoration ? undefined : { place: 'element', title: tidy(own), sources: [] };
      hasPlayer ||= !isDecoration;
    }
    if (isDecoration) return;
    const stated = label ?? size ?? res ?? dataRes ?? quality ?? (tag === 'source' ? attributes.title : '');
    const played = src && tag !== 'img' && tag !== 'track';
    const video =
      played && add('element', videoAt(src, base, element ? type || 'video/' : '', stated), element);
    if (video && element) element = video;
    for (const [name, value] of Object.entries(attributes)) {
      if (!name.startsWith('data-') || NO_LECTURE.test(name)) continue;
      const implied = element && ADDRESS_ATTRIBUTE.test(name) && value.includes('/') ? 'video/' : '';
      if (/["'{]/.test(value)) addQuoted(value, 'attribute');
      else if (implied || /[/.]/.test(value))
        add('attribute', videoAt(value, base, implied, stated ?? name), element);
    }
  }

  function addText(text: string): void {
    for (const each of open.values()) if (each.text.length < MOST_TEXT) each.text += text;
  }

  let scriptType = '';
  scanMarkup(html, 'html', {
    onStart(tag, attributes) {
      const { href, content = '', rel = '' } = attributes;
      const begin = (): { text: string } => open.set(tag, { text: '' }).get(tag)!;
      if (ASIDES.includes(tag)) depth.aside++;
      if (LISTS.includes(tag) && depth.list++ === 0) depth.lists++;
      if (tag === 'base' && href && base === url) base = parseUrl(href, url)?.href ?? url;
      else if (tag === 'title') title ??= begin();
      else if (tag === 'meta')
        meta.set(
          (attributes.property ?? attributes.name ?? attributes.itemprop ?? '').toLowerCase(),
          content,
        );
      else if (tag === 'li' || tag === 'tr') open.set('item', { text: '' });
      else if (tag === 'style') begin();
      else if (/^h[1-6]$/.test(tag)) {
        heading = begin();
        if (tag === 'h1' && (!main || depth.aside === 0)) main = heading;
      } else if (tag === 'script') {
        begin();
        scriptType = attributes.type ?? '';
        hasScript ||= !/json/i.test(scriptType);
      } else if (tag === 'iframe' || tag === 'frame' || tag === 'embed') {
        const link = attributes['data-src'] ?? attributes.src;
        addFrame(link);
        hasPlayer ||= PLAYER.test(link ?? '') || 'allowfullscreen' in attributes;
      } else if (tag === 'a' && href) {
        const target = parseUrl(href.trim(), base);
        if (target && /^https?:$/.test(target.protocol)) {
          const around = open.get('item') ?? heading;
          const list = depth.list > 0 ? depth.lists : 0;
          const isNext = /\bnext\b/i.test(rel);
          const anchor = {
            url: keyOf(target.href),
            position: anchors.length,
            text: '',
            around,
            list,
            isAside: depth.aside > 0,
            isNext,
          };
          anchors.push(anchor);
          open.set('a', anchor);
        }
      } else if (tag !== 'link' && tag !== 'body' && tag !== 'html') {
        addMedia(tag, attributes);
        const marks = [tag, attributes.id, attributes.class, ...Object.keys(attributes)].join(' ');
        hasPlayer ||=
          !isDecoration && depth.aside === 0 && /player|data-video|wistia|video-js|\bplyr/i.test(marks);
      }
      if (!/^(b|i|em|strong|sup|sub|code)$/.test(tag) && !open.has('title')) addText(' ');
    },
    onEnd(tag) {
      const code = tag === 'script' ? open.get(tag)?.text : undefined;
      if (code && /ld\+json/i.test(scriptType)) addLinkedData(code);
      else if (code) {
        addQuoted(code);
        hasPlayer ||= PLAYER_CALL.test(code);
      }
      open.delete(tag === 'li' || tag === 'tr' || LISTS.includes(tag) ? 'item' : tag);
      if (ASIDES.includes(tag) && depth.aside > 0) depth.aside--;
      if (LISTS.includes(tag) && depth.list > 0) depth.list--;
      if (tag === 'video' || tag === 'video-js') [element, isDecoration] = [undefined, false];
    },
    onText(text) {
      const code = open.get('script') ?? open.get('style');
      if (code) code.text += text;
      else addText(text);
      if (!code && !open.has('title') && depth.aside === 0) letters += text.trim().length;
    },
  });

  for (const name of [
    'og:video:secure_url',
    'og:video:url',
    'og:video',
    'twitter:player:stream',
    'contenturl',
    'twitter:player',
    'embedurl',
  ]) {
    const link = meta.get(name);
    const type = name.startsWith('og:') ? meta.get('og:video:type') : undefined;
    if (link && !add('metadata', videoAt(link, base, type)) && name !== 'contenturl') addFrame(link);
    hasPlayer ||= Boolean(link) && name !== 'contenturl';
  }
  for (const anchor of anchors) {
    anchor.text = tidy(anchor.text);
    heading = { text: anchor.text };
    add('link', videoAt(anchor.url, base, '', anchor.text));
  }
  const [fullTitle, h1] = [tidy(title?.text ?? meta.get('og:title') ?? ''), tidy(main?.text ?? '')];
  return {
    url,
    fullTitle,
    title: withoutSite(
      fullTitle,
      [tidy(meta.get('og:title') ?? ''), h1],
      [meta.get('og:site_name') ?? '', new URL(url).hostname],
    ),
    heading: h1,
    videos: found.sort((a, b) => PLACES.indexOf(a.place) - PLACES.indexOf(b.place)),
    frames: [...frames].sort((a, b) => Number(PLAYER.test(b)) - Number(PLAYER.test(a))),
    anchors,
    mayPlay: hasPlayer || (hasScript && letters < LEAST_TEXT),
  };
}

/** Every address of these videos, each with the name that its video has on this page. */
export function videoLinksOf({ title, videos }: Pick<VideoPage, 'title' | 'videos'>): FoundLink[] {
  const names = namesOf(title, videos);
  return videos.flatMap(({ place, sources }, index) =>
    sources.map(({ url, extension, height, isPlaylist, headers }) => {
      const name = `${names[index]}${height && sources.length > 1 ? ` (${height}p)` : ''}.${extension}`;
      return { url, headers, embedded: place !== 'link', video: { name, isPlaylist, height } };
    }),
  );
}

export function namesOf(title: string, videos: readonly PageVideo[]): string[] {
  return namesOnPage(
    title,
    videos.map(({ title, place, sources }) => ({ title, isLinked: place === 'link', url: sources[0]!.url })),
  );
}

function tidy(text: string): string {
  return text.slice(0, MOST_TEXT).replace(/\s+/g, ' ').trim();
}

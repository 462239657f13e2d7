import { decodeHTMLAttribute } from 'entities/decode';
import { parseSrcset } from 'srcset';
import type { Range } from '../../lib/range';
import type { ActionSign } from '../../model/jobs/reap-address';
import { signInMarkup } from './action-words';
import { cssLinkRanges } from './css-links';
import { eachTag, type Tag } from './html-tags';
import { importMapLinks, scriptLinks, type ScriptLink } from './script-links';

/** `link` leads elsewhere, `part` is needed to show the page, `mention` is never followed, `base` is `<base href>`. */
export type LinkRole = 'link' | 'part' | 'mention' | 'base' | ScriptLink['role'];

/** Where a link stands in a page, and how it is escaped there. */
export interface LinkPlace extends Range {
  role: LinkRole;
  inAttribute: boolean;
  inCss: boolean;
  /** In a string of JavaScript or JSON. */
  inScript?: boolean;
  name?: string;
  /** Its element shows or runs it, and has no use for a web page. */
  needsFile?: boolean;
  /** Its element's `integrity` and `crossorigin` attributes, with which a browser refuses a local file. */
  guards?: Range[];
  action?: ActionSign;
}

const ROLES = new Map<string, LinkRole>([
  ...['a href', 'area href', 'a xlink:href'].map((key) => [key, 'link'] as const),
  ...['form action', 'blockquote cite', 'q cite'].map((key) => [key, 'mention'] as const),
  ...'img script iframe frame embed input audio video source track bgsound layer'
    .split(' ')
    .map((tag) => [`${tag} src`, 'part'] as const),
  ...['body', 'table', 'td', 'th'].map((tag) => [`${tag} background`, 'part'] as const),
  ...['image', 'use', 'feimage', 'script'].flatMap((tag) => [
    [`${tag} href`, 'part'] as const,
    [`${tag} xlink:href`, 'part'] as const,
  ]),
  ...['video poster', 'object data', 'img lowsrc', 'applet code'].map((key) => [key, 'part'] as const),
  ['base href', 'base'],
]);
const NEEDS_FILE = /^((img|script|source|audio|video|track) src|(img|source) srcset|video poster)$/;
const FILE_RELATION = /\b(stylesheet|icon|modulepreload)\b/i;
const GUARDS = ['integrity', 'crossorigin'];
const PART_RELATION = /\b(stylesheet|icon|preload|modulepreload|manifest)\b/i;
/** Where lazy loaders keep an address until its element comes into view. */
const LAZY = [
  ...'src original lazy lazy-src lazyload echo url image img full-src hi-res-src src-retina'.split(' '),
  ...'poster thumb bg background background-image'.split(' '),
].map((name) => `data-${name}`);
/** Every other loader has a name of its own, such as `data-splide-lazy` or `data-cfsrc`. */
const LIKE_LAZY = /^data-.*(src|lazy)/;
const SOURCE_SET = /^((image|data-.*)?srcset|data-(original-|bg)set)$/;
const MEDIA_TAG = /^(img|source|video|audio|iframe)$/;
const IMAGE_NAME = /\.(avif|gif|jpe?g|png|svg|webp)([?#]|$)/i;
const REFRESH = /^(\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?)(?:(["'])(.*?)(?:\2|$)|(.+))/is;

/** As Rails, Turbo, htmx, Laravel and their like name them. */
const CONFIRM_OR_METHOD = /(^|[-:])(confirm|method$)|^(data-)?hx-(post|put|patch|delete)$/;
/** A link's element ends at its end tag, or at the next link. */
const ANCHOR_TAG = /<\/?a[\s>]/i;
const LONGEST_ELEMENT = 2000;

/** Beside those known by a pattern, no other attribute can hold a link, or bear on one. */
const ATTRIBUTES = new Set([
  ...[...ROLES.keys()].map((key) => key.split(' ')[1] ?? ''),
  ...['style', 'content', 'http-equiv', 'rel', 'type', 'onclick', ...LAZY, ...GUARDS],
]);
const WANTED = {
  has: (name: string) =>
    ATTRIBUTES.has(name) || SOURCE_SET.test(name) || LIKE_LAZY.test(name) || CONFIRM_OR_METHOD.test(name),
};

/** Gives a stretch of the markup in the page's own encoding. */
export type ReadText = (start: number, end: number) => string;

export function htmlLinkPlaces(
  html: string,
  read: ReadText = (start, end) => html.slice(start, end),
): LinkPlace[] {
  const places: LinkPlace[] = [];
  eachTag(html, WANTED, {
    onTag(tag) {
      const guards = GUARDS.flatMap((guard) => tag.attributes.get(guard)?.whole ?? []);
      for (const [name, { value, at }] of tag.attributes)
        for (const place of placesIn(tag, name, value, at)) {
          const action =
            place.role === 'link'
              ? actionSignOf(tag, () => read(...elementAround(html, at, tag.name)))
              : undefined;
          if (action) place.action = action;
          places.push(guards.length > 0 ? { ...place, guards } : place);
        }
    },
    onStyleSheet(css, at) {
      for (const { start, end } of cssLinkRanges(css))
        places.push({ start: at + start, end: at + end, role: 'part', inAttribute: false, inCss: true });
    },
    onScript(text, at, type) {
      for (const link of (type === 'importmap' ? importMapLinks : scriptLinks)(text))
        places.push(placeInScript(link, at));
    },
  });
  return places;
}

function actionSignOf({ name: tag, attributes }: Tag, element: () => string): ActionSign | undefined {
  const marks = [...attributes.keys()].filter((name) => CONFIRM_OR_METHOD.test(name));
  // With another method, the same address is often that of an ordinary page too.
  if (marks.some((name) => !name.includes('confirm') && !/^get$/i.test(attributes.get(name)?.value ?? '')))
    return 'hinted';
  if (
    marks.some((name) => name.includes('confirm')) ||
    /confirm/i.test(attributes.get('onclick')?.value ?? '')
  )
    return 'confirmed';
  const sign = tag === 'a' || tag === 'area' ? signInMarkup(element()) : undefined;
  return sign ?? (/\bnofollow\b/i.test(attributes.get('rel')?.value ?? '') ? 'hinted' : undefined);
}

function elementAround(html: string, inTag: number, tag: string): [start: number, end: number] {
  const before = html.slice(Math.max(0, inTag - LONGEST_ELEMENT), inTag);
  const after = html.slice(inTag, inTag + LONGEST_ELEMENT);
  const end = after.search(tag === 'a' ? ANCHOR_TAG : />/);
  return [
    inTag - before.length + Math.max(0, before.lastIndexOf('<')),
    inTag + (end < 0 ? after.length : end),
  ];
}

export function placeInScript({ start, end, ...link }: ScriptLink, at = 0): LinkPlace {
  return { ...link, start: at + start, end: at + end, inAttribute: false, inCss: false, inScript: true };
}

function placesIn({ name: tag, attributes }: Tag, name: string, raw: string, offset: number): LinkPlace[] {
  const needsFile =
    tag === 'link'
      ? FILE_RELATION.test(attributes.get('rel')?.value ?? '')
      : NEEDS_FILE.test(`${tag} ${name}`);
  const at = (ranges: Range[], role: LinkRole): LinkPlace[] =>
    ranges.map(({ start, end }) => ({
      start: offset + start,
      end: offset + end,
      role,
      inAttribute: true,
      inCss: name === 'style',
      needsFile,
    }));
  if (name === 'style') return raw.includes('(') ? at(throughEntities(raw, cssLinkRanges), 'part') : [];
  if (SOURCE_SET.test(name)) return at(srcsetRanges(raw), 'part');
  if (LAZY.includes(name) || LIKE_LAZY.test(name)) {
    if (raw.startsWith('url(')) return at(throughEntities(raw, cssLinkRanges), 'part');
    // Other scripts use these names for other things.
    const isAddress =
      IMAGE_NAME.test(raw) || (LAZY.includes(name) && MEDIA_TAG.test(tag) && /^\S*[./]\S*$/.test(raw));
    return isAddress ? at([{ start: 0, end: raw.length }], 'part') : [];
  }
  if (tag === 'meta' && name === 'content' && attributes.get('http-equiv')?.value.toLowerCase() === 'refresh')
    return at(throughEntities(raw, refreshRanges), 'link');
  const role =
    tag === 'link' && name === 'href'
      ? roleOfRelation(attributes.get('rel')?.value ?? '')
      : ROLES.get(`${tag} ${name}`);
  return role ? at([{ start: 0, end: raw.length }], role) : [];
}

function roleOfRelation(relation: string): LinkRole | undefined {
  if (PART_RELATION.test(relation)) return 'part';
  return /preconnect|dns-prefetch/i.test(relation) ? undefined : 'link';
}

function srcsetRanges(srcset: string): Range[] {
  let end = 0;
  return parseSrcset(srcset).flatMap(({ url }) => {
    const start = srcset.indexOf(url, end);
    if (start < 0) return [];
    end = start + url.length;
    return { start, end };
  });
}

/** Reads a `Refresh` header, or the `content` of a meta refresh. Undefined where it only reloads the page. */
export function refreshOf(content: string): { seconds: number; link: string } | undefined {
  const [range] = refreshRanges(content);
  return range && { seconds: parseFloat(content), link: content.slice(range.start, range.end) };
}

function refreshRanges(content: string): Range[] {
  const [, before = '', quote = '', quoted, bare] = REFRESH.exec(content) ?? [];
  const link = quoted ?? bare;
  const start = before.length + quote.length;
  return link ? [{ start, end: start + link.length }] : [];
}

/** Runs `find` on the value with its entities decoded, and gives positions in the value as it is written. */
function throughEntities(raw: string, find: (text: string) => Range[]): Range[] {
  if (!raw.includes('&')) return find(raw);
  const positions: number[] = [];
  const text = raw.replace(/&#?\w+;|[^]/g, (written, position: number) => {
    const decoded = decodeHTMLAttribute(written);
    for (let index = 0; index < decoded.length; index++)
      positions.push(position + (decoded === written ? index : 0));
    return decoded;
  });
  return find(text).map(({ start, end }) => ({
    start: positions[start] ?? raw.length,
    end: positions[end] ?? raw.length,
  }));
}

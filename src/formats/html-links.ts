import { decodeHTMLAttribute } from 'entities/decode';
import { Parser } from 'htmlparser2';
import { parseSrcset } from 'srcset';
import type { Range } from '../model/range';
import { cssLinkRanges } from './css-links';

/** `link` leads elsewhere, `part` is needed to show the page, `mention` is never followed, `base` is `<base href>`. */
export type LinkRole = 'link' | 'part' | 'mention' | 'base';

/** Where a link stands in a page, and how it is escaped there. */
export interface LinkPlace extends Range {
  role: LinkRole;
  inAttribute: boolean;
  inCss: boolean;
  /** Its element's `integrity` and `crossorigin` attributes, with which a browser refuses a local file. */
  guards?: Range[];
}

interface Attribute {
  whole: Range;
  value: Range;
}

const ROLES = new Map<string, LinkRole>([
  ...['a href', 'area href', 'a xlink:href'].map((key) => [key, 'link'] as const),
  ...['form action', 'blockquote cite', 'q cite'].map((key) => [key, 'mention'] as const),
  ...'img script iframe frame embed input audio video source track bgsound layer'
    .split(' ')
    .map((tag) => [`${tag} src`, 'part'] as const),
  ...['body', 'table', 'td', 'th'].map((tag) => [`${tag} background`, 'part'] as const),
  ...['image', 'use'].flatMap((tag) => [
    [`${tag} href`, 'part'] as const,
    [`${tag} xlink:href`, 'part'] as const,
  ]),
  ...['video poster', 'object data', 'img lowsrc', 'applet code'].map((key) => [key, 'part'] as const),
  ['base href', 'base'],
]);
const PART_RELATION = /\b(stylesheet|icon|preload|modulepreload|manifest)\b/i;
const REFRESH = /^(\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?)(?:(["'])(.*?)(?:\2|$)|(.+))/is;

export function htmlLinkPlaces(html: string): LinkPlace[] {
  const places: LinkPlace[] = [];
  let attributes = new Map<string, Attribute>();
  let styleStart = 0;
  const parser: Parser = new Parser(
    {
      onopentagname: () => (attributes = new Map()),
      onattribute(name, value, quote) {
        // The parser ends a quoted attribute after its quote, and a bare one after its value.
        const end = parser.endIndex - (quote ? 1 : 0);
        const whole = { start: parser.startIndex, end: parser.endIndex };
        if (!attributes.has(name)) attributes.set(name, { whole, value: { start: end - value.length, end } });
      },
      onopentag(tag, values) {
        if (tag === 'style') styleStart = parser.endIndex + 1;
        for (const [name, { value }] of attributes)
          for (const place of placesIn(tag, name, values, value.start)) {
            const guards = ['integrity', 'crossorigin'].flatMap(
              (guard) => attributes.get(guard)?.whole ?? [],
            );
            places.push(guards.length > 0 ? { ...place, guards } : place);
          }
      },
      onclosetag(tag) {
        if (tag !== 'style') return;
        for (const { start, end } of cssLinkRanges(html.slice(styleStart, parser.startIndex)))
          places.push({
            start: styleStart + start,
            end: styleStart + end,
            role: 'part',
            inAttribute: false,
            inCss: true,
          });
      },
    },
    { decodeEntities: false },
  );
  parser.end(html);
  return places;
}

function placesIn(tag: string, name: string, values: Record<string, string>, offset: number): LinkPlace[] {
  const raw = values[name] ?? '';
  const at = (ranges: Range[], role: LinkRole): LinkPlace[] =>
    ranges.map(({ start, end }) => ({
      start: offset + start,
      end: offset + end,
      role,
      inAttribute: true,
      inCss: name === 'style',
    }));
  if (name === 'style') return raw.includes('(') ? at(throughEntities(raw, cssLinkRanges), 'part') : [];
  if (name === 'srcset' || name === 'imagesrcset') return at(srcsetRanges(raw), 'part');
  if (tag === 'meta' && name === 'content' && values['http-equiv']?.toLowerCase() === 'refresh')
    return at(throughEntities(raw, refreshRanges), 'link');
  const role =
    tag === 'link' && name === 'href' ? roleOfRelation(values.rel ?? '') : ROLES.get(`${tag} ${name}`);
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
  const text = raw.replace(/&#?\w+;|[^]/g, (piece, position: number) => {
    const decoded = decodeHTMLAttribute(piece);
    for (let index = 0; index < decoded.length; index++)
      positions.push(position + (decoded === piece ? index : 0));
    return decoded;
  });
  return find(text).map(({ start, end }) => ({
    start: positions[start] ?? raw.length,
    end: positions[end] ?? raw.length,
  }));
}

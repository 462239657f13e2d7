import { checkCount } from './link-set';

/** After a space, brackets belong to a title, as in `Hits [1990-1999].zip`. */
const RANGE = /(?<! |%20)\[(\d{1,15}-\d{1,15}|[a-z]-[a-z]|[A-Z]-[A-Z])(?::([1-9]\d*))?\]/g;

/** Expands curl-style ranges: `[001-120]`, `[a-f]`, `[0-100:10]`. The last range runs fastest. */
export function expandRanges(link: string): string[] {
  if (link.startsWith('data:')) return [link];
  let links = [''];
  let done = 0;
  for (const { 0: whole, 1: bounds = '', 2: step = '1', index } of link.matchAll(RANGE)) {
    const [first = '', last = ''] = bounds.split('-');
    const count = Math.floor((ordinal(last) - ordinal(first)) / Number(step)) + 1;
    if (count < 1) continue;
    checkCount(links.length * count);
    const values = Array.from({ length: count }, (_, place) => after(first, place * Number(step)));
    const between = link.slice(done, index);
    links = links.flatMap((start) => values.map((value) => start + between + value));
    done = index + whole.length;
  }
  return links.map((start) => start + link.slice(done));
}

function ordinal(bound: string): number {
  return /\d/.test(bound) ? Number(bound) : bound.charCodeAt(0);
}

function after(first: string, distance: number): string {
  const value = ordinal(first) + distance;
  return /\d/.test(first) ? String(value).padStart(first.length, '0') : String.fromCharCode(value);
}

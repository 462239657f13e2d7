import { checkCount } from './link-set';

/** After a space, brackets belong to a title, as in `Hits [1990-1999].zip`. */
const RANGE = /(?<! |%20)\[(\d{1,15}-\d{1,15}|[a-z]-[a-z]|[A-Z]-[A-Z])(?::([1-9]\d*))?\]/g;
const RANGE_OR_BRACES = new RegExp(
  String.raw`${RANGE.source}|(?<!\\)\{(?:(\d{1,15}\.\.\d{1,15})|([^{}\\"]+))\}`,
  'g',
);

/** Expands curl-style ranges: `[001-120]`, `[a-f]`, `[0-100:10]`. The last range runs fastest. */
export function expandRanges(link: string): string[] {
  return link.startsWith('data:') ? [link] : expandPatterns(link, RANGE).map(({ link }) => link);
}

/** In a command, `{train,test}` and `{1..9}` expand as well. Each link comes with the values that made it. */
export function expandPatterns(
  link: string,
  pattern = RANGE_OR_BRACES,
): { link: string; values: string[] }[] {
  let links = [{ link: '', values: [] as string[] }];
  let done = 0;
  for (const { 0: whole, 1: range, 2: step = '1', 3: sequence, 4: set, index } of link.matchAll(pattern)) {
    const choices = set?.split(',') ?? valuesOf(range ?? sequence ?? '', Number(step));
    if (choices.length === 0) continue;
    checkCount(links.length * choices.length);
    const between = link.slice(done, index);
    links = links.flatMap(({ link, values }) =>
      // `#9` is the last value that a name can ask for.
      choices.map((value) => ({ link: link + between + value, values: [...values, value].slice(0, 9) })),
    );
    done = index + whole.length;
  }
  return links.map((start) => ({ ...start, link: start.link + link.slice(done) }));
}

function valuesOf(bounds: string, step: number): string[] {
  const [first = '', last = ''] = bounds.split(/-|\.\./);
  const count = Math.floor((ordinal(last) - ordinal(first)) / step) + 1;
  checkCount(count);
  return Array.from({ length: count }, (_, place) => after(first, place * step));
}

function ordinal(bound: string): number {
  return /\d/.test(bound) ? Number(bound) : bound.charCodeAt(0);
}

function after(first: string, distance: number): string {
  const value = ordinal(first) + distance;
  return /\d/.test(first) ? String(value).padStart(first.length, '0') : String.fromCharCode(value);
}

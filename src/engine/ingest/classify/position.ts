import { hostOf } from '../../../model/link';
import type { Head } from '../../http/head';
import type { Exchange, Take, Verdict } from './verdict';

export type Position = Pick<Take, 'offset' | 'end' | 'whole' | 'assumed'> & { kind: 'placed' };

/** Where in the file the reply's first byte belongs. */
export function classifyPosition(exchange: Exchange, head: Head): Position | Verdict {
  const { asked, download, source, located } = exchange;
  const { total } = download;
  // The browser undoes a content encoding, so the length that it shows may not be the body's.
  const mayBeDecoded = head.route !== 'relay' && (head.encoded || (!asked && !head.showsAllHeaders));
  const length = mayBeDecoded ? undefined : head.length;
  const at = (offset: number, how: 'whole' | 'assumed'): Position => ({
    kind: 'placed',
    offset,
    end: length === undefined ? undefined : offset + length,
    whole: how === 'whole',
    assumed: how === 'assumed',
  });

  if (head.range) {
    const { start, end } = head.range;
    if (start > (asked?.start ?? 0))
      return { kind: 'wait', problem: { kind: 'odd-reply', host: hostOf(source.url) } };
    return {
      kind: 'placed',
      offset: start,
      end: Math.min(end, head.total ?? end),
      whole: false,
      assumed: false,
    };
  }
  if (!asked) return at(0, 'whole');
  if (located !== undefined)
    return at(located, located === 0 && (head.status === 200 || length === total) ? 'whole' : 'assumed');

  const expected = Math.min(asked.end, total ?? Infinity) - asked.start;
  const isSlice = length === expected && length !== total;
  if (asked.start === 0) return at(0, head.status === 200 && !isSlice ? 'whole' : 'assumed');
  if (isSlice || (total === 0 && head.status === 206)) return at(asked.start, 'assumed');
  const fileLong = length !== undefined && length === total;
  if (fileLong && head.status === 200) return at(0, 'whole');
  if (head.status === 200) {
    const otherwise =
      length === undefined || total === undefined
        ? undefined
        : ({ kind: 'changed', evidence: 'length' } as const);
    return { kind: 'compare', early: 0, orWhole: true, otherwise };
  }
  if (length === undefined || length < expected) return at(asked.start, 'assumed');
  // Longer than asked for: it starts early, ends late, or the file is longer than it first seemed.
  return { kind: 'compare', early: Math.min(asked.start, length - expected), orWhole: fileLong };
}

import { groupBy } from '../../lib/group-by';
import { unsignedOf } from '../../model/link';
import type { Row } from './row';

const LONGEST = 120;

/** For each row that shares its name with another, by key: the part of its link that differs from theirs. */
export function differencesOf(rows: readonly Pick<Row, 'key' | 'id' | 'name'>[]): Map<string, string> {
  const differences = new Map<string, string>();
  for (const namesakes of groupBy(rows, ({ name }) => name).values()) {
    if (namesakes.length < 2) continue;
    const links = namesakes.map(({ id }) => (URL.canParse(id) ? unsignedOf(id) : id).split(/(?=[/?&])/));
    const start = sharedLength(links);
    const end = sharedLength(links.map((parts) => parts.slice(start).reverse()));
    for (const [index, { key }] of namesakes.entries()) {
      const parts = links[index] ?? [];
      // A link that has nothing of its own shows what stands before the others' part.
      const own = parts.slice(start, parts.length - end).join('') || (parts[start - 1] ?? '');
      differences.set(key, own.replace(/^\/+/, '').slice(0, LONGEST));
    }
  }
  return differences;
}

function sharedLength(lists: string[][]): number {
  const [first = []] = lists;
  const differsAt = first.findIndex((part, index) => lists.some((other) => other[index] !== part));
  return differsAt < 0 ? first.length : differsAt;
}

import { groupBy } from '../../../lib/group-by';
import { isFinished } from '../../../model/status';
import type { Row } from '../../state/row';

export interface Section {
  title: string;
  rows: Row[];
}

export const SORTS = ['Newest first', 'Oldest first', 'Name', 'Largest first'] as const;
export type Sort = (typeof SORTS)[number];

/** More than this would push what is running out of sight. */
const MOST_ON_TOP = 3;
const DAY_MS = 86_400_000;
const NAMES = new Intl.Collator(undefined, { numeric: true });
const DAYS = new Intl.DateTimeFormat(undefined, { dateStyle: 'full' });

interface Arrangement {
  sort: Sort;
  /** The time at which today began. */
  today: number;
  sizeOf(row: Row): number;
  /** Many others wait for the same reason, which is said once above the list. */
  waitsWithMany(row: Row): boolean;
}

/** What needs the user, what runs, what is yet to run, and then the history. `rows` are in the order of the queue. */
export function sectionsOf(rows: readonly Row[], how: Arrangement): Section[] {
  const parts = groupBy(rows, (row) => {
    const { state } = row;
    if (isFinished(state)) return 'finished';
    if (state === 'blocked') return state;
    const isIdle =
      state === 'queued' || state === 'paused' || (state === 'waiting' && how.waitsWithMany(row));
    return isIdle ? 'later' : 'running';
  });
  const [blocked = [], running = [], later = [], finished = []] = (
    ['blocked', 'running', 'later', 'finished'] as const
  ).map((part) => parts.get(part));
  const onTop = running.length > 0 ? MOST_ON_TOP : blocked.length;
  return [
    { title: 'Needs you', rows: blocked.slice(0, onTop) },
    { title: 'Downloading', rows: running },
    { title: 'Also needs you', rows: blocked.slice(onTop) },
    { title: 'Queued and paused', rows: later },
    ...historyOf(finished, how),
  ].filter((section) => section.rows.length > 0);
}

function historyOf(rows: Row[], { sort, today, sizeOf }: Arrangement): Section[] {
  if (sort === 'Name')
    return [{ title: 'Finished', rows: rows.sort((a, b) => NAMES.compare(a.name, b.name)) }];
  if (sort === 'Largest first') {
    const sized = rows.map((row) => ({ row, size: sizeOf(row) })).sort((a, b) => b.size - a.size);
    return [{ title: 'Finished', rows: sized.map(({ row }) => row) }];
  }
  rows.sort((a, b) => a.at - b.at);
  if (sort === 'Newest first') rows.reverse();
  return [...groupBy(rows, ({ at }) => startOfDay(at))].map(([day, rows]) => ({
    // Rounded, since a day on which the clocks change is an hour longer or shorter.
    title: ['Today', 'Yesterday'][Math.round((today - day) / DAY_MS)] ?? DAYS.format(day),
    rows,
  }));
}

export function startOfDay(at: number): number {
  return new Date(at).setHours(0, 0, 0, 0);
}

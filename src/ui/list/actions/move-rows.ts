import { send } from '../../client/send';
import { library } from '../../state/library.svelte';
import { targetsOf, type Row } from '../../state/row';
import { filter } from '../finding/filter.svelte';

export type Move = 'top' | 'up' | 'down' | 'bottom';

/** Small, because a new download's order is the time in milliseconds, and rows moved to the bottom must stay before it. */
const STEP = 1 / 256;

/** Moves rows, which must be in the order of the queue, and keeps that order. `up` and `down` take one row past its neighbour on the screen. */
export async function moveRows(rows: readonly Row[], move: Move): Promise<void> {
  const queue = library.rows;
  if (move === 'top') return place(rows, (queue[0]?.order ?? 0) - rows.length * STEP);
  if (move === 'bottom') return place(rows, (queue.at(-1)?.order ?? 0) + STEP);
  const shown =
    filter.sections.find((section) => section.rows.some(({ key }) => key === rows[0]?.key))?.rows ?? [];
  const at = shown.findIndex(({ key }) => key === rows[0]?.key);
  const [row, neighbour] = [shown[at], shown[move === 'up' ? at - 1 : at + 1]];
  if (row && neighbour) await Promise.all([place([row], neighbour.order), place([neighbour], row.order)]);
}

/** One command for each group, and one for each run of downloads between them. */
async function place(rows: readonly Row[], order: number): Promise<void> {
  for (let from = 0, to = 1; from < rows.length; from = to++) {
    const isRun = rows[from]?.kind === 'download';
    while (isRun && rows[to]?.kind === 'download') to++;
    const targets = targetsOf(rows.slice(from, to));
    await send('reorder', { targets, order: order + from * STEP, step: isRun ? STEP : 0 });
  }
}

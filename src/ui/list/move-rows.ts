import { send } from '../client/send';
import { library } from '../state/library.svelte';
import { targetsOf, type Row } from '../state/row';

export type Move = 'top' | 'up' | 'down' | 'bottom';

/** Moves rows, which must be in the order of the queue, and keeps that order among them. */
export async function moveRows(rows: readonly Row[], move: Move): Promise<void> {
  const moving = new Set(rows.map(({ key }) => key));
  const others = library.rows.filter(({ key }) => !moving.has(key));
  const at = library.rows.findIndex(({ key }) => moving.has(key));
  const wanted = { top: 0, up: at - 1, down: at + 1, bottom: others.length }[move];
  const place = Math.max(0, Math.min(others.length, wanted));
  const after = others[place]?.order;
  const before = others[place - 1]?.order ?? (after ?? 0) - 1;
  const step = ((after ?? before + 1) - before) / (rows.length + 1);
  await Promise.all(
    rows.map((row, index) =>
      send('reorder', { targets: targetsOf([row]), order: before + step * (index + 1) }),
    ),
  );
}

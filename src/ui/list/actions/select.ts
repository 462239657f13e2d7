import type { Row } from '../../state/row';
import { toggle, view } from '../../state/view.svelte';
import { filter } from '../finding/filter.svelte';

let last = '';

/** Selects or deselects a row. A range reaches back to the row that was selected last. */
export function select({ key }: Row, asRange = false): void {
  const [from, to] = [filter.positions.get(last), filter.positions.get(key)];
  if (asRange && from && to && view.selected.has(last) && !view.selected.has(key))
    selectAll(filter.rows.slice(Math.min(from, to) - 1, Math.max(from, to)));
  else toggle(view.selected, key);
  last = key;
  // Shift also marks the text in between.
  if (asRange) getSelection()?.removeAllRanges();
}

export function selectAll(rows = filter.rows): void {
  for (const { key } of rows) view.selected.add(key);
}

import { isFinished, WORKING_STATES } from '../../../model/status';
import { send } from '../../client/send';
import { library } from '../../state/library.svelte';
import { targetsOf, type Row } from '../../state/row';
import { view } from '../../state/view.svelte';
import { removeRows } from './discard';
import { select, selectAll } from './select';
import { filter } from '../finding/filter.svelte';

const TAKES_KEYS = 'textarea, select, input:not([type=checkbox]), video, audio, [role=menu]';

/** The keys that work anywhere on the page. `focusAt` moves the focus to the row at an index. */
export function onListKey(event: KeyboardEvent, focusAt: (index: number) => void): void {
  const { target } = event;
  if (event.defaultPrevented || event.altKey || !(target instanceof HTMLElement)) return;
  if (document.querySelector('dialog[open]')) return;
  const action = actionOf(event, target, focusAt);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith('Arrow')) action();
}

function actionOf(
  { key, ctrlKey, metaKey, shiftKey }: KeyboardEvent,
  target: HTMLElement,
  focusAt: (index: number) => void,
): (() => unknown) | undefined {
  if (target.matches('[type=search]') && key === 'ArrowDown') return () => focusAt(0);
  if (target.closest(TAKES_KEYS)) return;
  if (ctrlKey || metaKey) {
    const letter = shiftKey ? '' : key.toLowerCase();
    if (letter === 'a' && target.closest('#queue') && !target.closest('[data-panel]')) return selectAll;
    const [latest] = library.removals.toSorted((a, b) => b.at - a.at);
    return letter === 'z' && latest ? () => send('undoRemovals', { ids: [latest.id] }) : undefined;
  }
  if (key === '/') return () => document.querySelector<HTMLElement>('[type=search]')?.focus();
  if (key === 'Escape') return () => (view.detailed ? (view.detailed = undefined) : view.selected.clear());
  if (target.closest('[data-panel]')) return;

  const item = target.closest('[aria-posinset]');
  const index = Number(item?.ariaPosInSet) - 1;
  const row = filter.rows[index];
  if (!row) return key === 'ArrowDown' && filter.rows.length > 0 ? () => focusAt(firstInSight()) : undefined;
  const last = filter.rows.length - 1;
  const to = { ArrowDown: Math.min(index + 1, last), ArrowUp: Math.max(index - 1, 0), Home: 0, End: last }[
    key
  ];
  if (to !== undefined) return () => focusAt(to);
  // A Mac's key named delete sends Backspace.
  if (key === 'Delete' || (key === 'Backspace' && navigator.userAgent.includes('Mac')))
    return () => removeRows(view.selected.has(row.key) ? filter.selected : [row]);
  // On a button, these two press it.
  if (target !== item) return;
  if (key === 'Enter') return () => toggleDetails(row);
  if (key === ' ') return () => (isFinished(row.state) ? select(row, shiftKey) : pauseOrResume(row));
}

function firstInSight(): number {
  const items = [...document.querySelectorAll('[aria-posinset]')];
  return Number(items.find((item) => item.getBoundingClientRect().top >= 0)?.ariaPosInSet ?? 1) - 1;
}

export function toggleDetails({ key }: Row): void {
  view.detailed = view.detailed === key ? undefined : key;
}

export function pauseOrResume(row: Row): Promise<unknown> {
  return send(WORKING_STATES.includes(row.state) ? 'pause' : 'resume', { targets: targetsOf([row]) });
}

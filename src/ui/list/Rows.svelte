<!-- @component
  The rows under their sections' titles. A long list draws those in sight, and also the one with the focus and the one
  whose Details are open, wherever they are: a list that scrolls with the window cannot do that with `virtua`.
-->
<script lang="ts">
  import { tick, untrack } from 'svelte';
  import { isFinished } from '../../model/status';
  import { library } from '../state/library.svelte';
  import { view } from '../state/view.svelte';
  import { formatCount } from '../../text/units';
  import { filter } from './finding/filter.svelte';
  import { onListKey } from './actions/keys';
  import ListRow from './row/ListRow.svelte';

  /** Up to here every row is in the page, where the browser's own search and a screen reader find it. */
  const PLAIN_ROWS = 200;
  /** In pixels, as are the heights of rows that have yet to be drawn. */
  const BEYOND_SIGHT = 400;
  const USUAL = { finished: 37, unfinished: 76, title: 26 };

  let list: HTMLElement;
  let sight = $state.raw({ from: 0, to: innerHeight });
  let focused = $state<{ key: string; index: number }>();
  let sought = $state<string>();
  const heights: Record<string, number> = {};
  let measurements = $state(0);

  const { rows, positions } = $derived(filter);
  const titles = $derived(new Map(filter.sections.map((section) => [section.rows[0]?.key, section])));
  const indexOf = (key = ''): number => (positions.get(key) ?? 0) - 1;

  const usualHeights = $derived(
    rows.map(
      ({ key, state }) =>
        USUAL[isFinished(state) ? 'finished' : 'unfinished'] + (titles.has(key) ? USUAL.title : 0),
    ),
  );

  /** Where each row begins, and last where the list ends. */
  const tops = $derived.by(() => {
    void measurements;
    let top = 0;
    const usual = usualHeights;
    return [0, ...rows.map(({ key }, index) => (top += heights[key] ?? usual[index]!))];
  });
  const between = (from: number, to: number): number => (tops[to] ?? 0) - (tops[from] ?? 0);

  /** How many rows begin above a line. */
  function rowsAbove(line: number): number {
    let [low, high] = [0, rows.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (tops[middle]! < line) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  const isLong = $derived(rows.length > PLAIN_ROWS);
  const first = $derived(isLong ? Math.max(0, rowsAbove(sight.from - BEYOND_SIGHT) - 1) : 0);
  const end = $derived(isLong ? rowsAbove(sight.to + BEYOND_SIGHT) : rows.length);
  const drawn = $derived.by(() => {
    const inSight = Array.from({ length: end - first }, (_, offset) => first + offset);
    const kept = [focused?.key, view.detailed, sought].map(indexOf).filter((index) => index >= 0);
    return [...new Set([...inSight, ...kept])]
      .sort((a, b) => a - b)
      .map((index) => ({ row: rows[index]!, index }));
  });
  const after = (place: number): number => (drawn[place]?.index ?? -1) + 1;

  function look(): void {
    const { top } = list.getBoundingClientRect();
    sight = { from: -top, to: innerHeight - top };
  }

  const observer = new ResizeObserver((entries) => {
    let differs = false;
    for (const { target, contentRect } of entries) {
      const key = target.getAttribute('data-key') ?? '';
      const index = indexOf(key);
      // Most rows are as high as was assumed, and then the places of all the others stand.
      if (index < 0 || Math.abs(contentRect.height - between(index, index + 1)) < 0.1) continue;
      heights[key] = contentRect.height;
      differs = true;
    }
    if (differs) measurements++;
    look();
  });

  function measure(element: Element): () => void {
    observer.observe(element);
    return () => observer.unobserve(element);
  }

  async function bringIntoSight(index: number): Promise<HTMLElement | null> {
    sought = rows[index]?.key;
    await tick();
    const item = list.querySelector<HTMLElement>(`[aria-posinset="${index + 1}"]`);
    item?.scrollIntoView({ block: isLong && !isNear(index) ? 'center' : 'nearest' });
    return item;
  }

  const isNear = (index: number): boolean =>
    between(0, index) > sight.from - BEYOND_SIGHT && between(0, index) < sight.to + BEYOND_SIGHT;

  async function focusAt(index: number): Promise<void> {
    if (view.detailed) view.detailed = rows[index]?.key;
    (await bringIntoSight(index))?.focus({ preventScroll: true });
  }

  /** A dialog gives the focus back, and what takes it because its holder has gone is no choice of the user's. */
  function noteFocus({ target }: FocusEvent): void {
    if (!(target instanceof Element) || target.matches('#queue, dialog, dialog *')) return;
    const key = target.closest('[data-key]')?.getAttribute('data-key');
    focused = key ? { key, index: indexOf(key) } : undefined;
  }

  // The row that takes a removed one's place takes its focus too.
  $effect(() => {
    void positions;
    const held = untrack(() => focused);
    if (!held) return;
    if (positions.has(held.key)) return void (held.index = indexOf(held.key));
    focused = undefined;
    if (document.activeElement?.matches('body, #queue')) void focusAt(Math.min(held.index, rows.length - 1));
  });

  $effect(() => {
    if (!view.sought) return;
    const index = indexOf(view.sought);
    if (index < 0 && filter.active) return filter.clear();
    view.sought = undefined;
    if (index >= 0) void bringIntoSight(index);
  });
</script>

<svelte:window
  onscroll={look}
  onresize={look}
  onfocusin={noteFocus}
  onkeydown={(event) => onListKey(event, focusAt)}
/>

<div
  role="list"
  aria-label="Downloads"
  aria-busy={!library.loaded}
  bind:this={list}
  style:padding-bottom="{between(after(drawn.length - 1), rows.length)}px"
>
  {#each drawn as { row, index }, place (row.key)}
    {const section = $derived(titles.get(row.key))}
    <div data-key={row.key} style:margin-top="{between(after(place - 1), index)}px" {@attach measure}>
      <!-- A list may hold only its items, and each says its own state and date. -->
      {#if section}
        <p aria-hidden="true">{section.title} <span>{formatCount(section.rows.length)}</span></p>
      {/if}
      <ListRow {row} />
    </div>
  {/each}
</div>

<style>
  [role='list'] {
    /* Or the margin that stands for the rows above would move the list itself. */
    display: flow-root;
    overflow-anchor: none;
  }

  p {
    padding: 0.125rem var(--inset);
    border-top: 1px solid var(--line);
    background: color-mix(in srgb, var(--sunken) 45%, transparent);
    font-size: 0.8125rem;
    font-weight: 600;
    line-height: 1.3125rem;
  }

  span {
    margin-inline-start: 0.25rem;
    color: var(--muted);
    font-weight: 400;
  }
</style>

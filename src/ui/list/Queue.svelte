<!-- @component The list of downloads, with its summary, filter and buttons for many at once. -->
<script lang="ts">
  import { keepFocus } from '../shell/keep-focus';
  import { library } from '../state/library.svelte';
  import { summary } from '../state/summary.svelte';
  import { view } from '../state/view.svelte';
  import { failures } from './failures.svelte';
  import { filter } from './filter.svelte';
  import ListRow from './ListRow.svelte';
  import type LongListComponent from './LongList.svelte';
  import QueueNote from './QueueNote.svelte';
  import SummaryLine from './SummaryLine.svelte';
  import Toolbar from './Toolbar.svelte';

  /** Up to here every row is in the page, where the browser's own search and a screen reader find it. */
  const PLAIN_ROWS = 120;

  const rows = $derived(filter.rows);
  const long = $derived(rows.length > PLAIN_ROWS);
  let list: HTMLElement | undefined = $state();
  let longList: LongListComponent | undefined = $state();

  $effect(() => {
    if (!failures.folds.some(({ cause }) => cause === filter.cause)) filter.cause = undefined;
  });

  $effect(() => {
    if (!view.sought) return;
    const index = rows.findIndex(({ key }) => key === view.sought);
    if (index < 0 && filter.active) return filter.clear();
    view.sought = undefined;
    if (index >= 0 && long) longList?.scrollTo(index);
    else list?.children[index]?.scrollIntoView({ block: 'nearest' });
  });
</script>

<section
  id="queue"
  class={{ card: library.rows.length > 0 }}
  aria-labelledby="queue-title"
  tabindex="-1"
  {@attach keepFocus}
>
  <h2 id="queue-title" class="visually-hidden">Queue</h2>
  {#if library.rows.length > 0}<SummaryLine /><QueueNote />{/if}
  {#if failures.folds.length > 0}
    {#await import('./FailureFolds.svelte') then { default: FailureFolds }}<FailureFolds />{/await}
  {/if}
  {#if library.rows.length > 1 || filter.active}<Toolbar />{/if}
  {#if summary.counts.files > 1}
    {#await import('../saving/ManyRows.svelte') then { default: ManyRows }}<ManyRows />{/await}
  {/if}
  <div role="list" aria-label="Downloads" aria-busy={!library.loaded} bind:this={list}>
    {#if long}
      {#await import('./LongList.svelte') then { default: LongList }}
        <LongList {rows} bind:this={longList} />
      {/await}
    {:else}
      {#each rows as row (row.key)}
        <ListRow {row} />
      {/each}
    {/if}
  </div>
  {#if filter.active && rows.length === 0}
    <p class="nothing">Nothing matches. <button onclick={() => filter.clear()}>Show all</button></p>
  {/if}
</section>

<style>
  section {
    min-height: 1px;
    overflow: clip;
    outline: none;
  }

  .nothing {
    padding: 1.5rem;
    border-top: 1px solid var(--line);
    color: var(--muted);
    text-align: center;
  }

  .nothing button {
    margin-left: 0.5rem;
  }
</style>

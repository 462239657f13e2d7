<!-- @component The list of downloads, with its summary, filter and buttons for many at once. -->
<script lang="ts">
  import { library } from '../state/library.svelte';
  import { view } from '../state/view.svelte';
  import { counted, formatCount } from '../../text/units';
  import { failures } from './problems/failures.svelte';
  import { filter } from './finding/filter.svelte';
  import Rows from './Rows.svelte';
  import { startOfDay } from './finding/sections';
  import SummaryLine from './SummaryLine.svelte';
  import Toolbar from './finding/Toolbar.svelte';

  const MINUTE_MS = 60_000;

  let section: HTMLElement;
  let headHeight = $state(0);

  const narrowedBy = $derived(
    [filter.show !== 'All' && filter.show, filter.cause && 'one cause', filter.search && `“${filter.search}”`]
      .filter(Boolean)
      .join(', '),
  );

  $effect(() => {
    if (!failures.folds.some(({ cause }) => cause === filter.cause)) filter.cause = undefined;
  });

  // Another view, search or order is read from its start.
  $effect(() => {
    void [narrowedBy, filter.sort];
    if (scrollY > 0 && section.getBoundingClientRect().top < 0) section.scrollIntoView();
  });

  $effect(() => {
    const timer = setInterval(() => (filter.today = startOfDay(Date.now())), MINUTE_MS);
    return () => clearInterval(timer);
  });
</script>

<section
  id="queue"
  class={{ card: library.rows.length > 0 }}
  aria-labelledby="queue-title"
  tabindex="-1"
  style:--head="{headHeight}px"
  bind:this={section}
>
  <h2 id="queue-title" class="visually-hidden">Queue</h2>
  <div class={['head', { selecting: view.selected.size > 0 }]} bind:offsetHeight={headHeight}>
    {#if library.rows.length > 0}<SummaryLine />{/if}
    {#if library.rows.length > 1 || library.groups.size > 0 || filter.active}<Toolbar />{/if}
    {#if filter.active}
      <div class="narrowed">
        <p role="status">
          {filter.rows.length > 0
            ? `Showing ${formatCount(filter.rows.length)} of ${counted(library.rows.length, 'row')}`
            : 'Nothing matches'}: {narrowedBy}
        </p>
        <button class="tinted" onclick={() => filter.clear()}>Show all</button>
      </div>
    {/if}
  </div>
  {#if failures.folds.length > 0 && filter.matching.some(({ id }) => failures.foldedCause(id))}
    {#await import('./problems/FailureFolds.svelte') then { default: FailureFolds }}<FailureFolds />{/await}
  {/if}
  <Rows />
</section>

<style>
  section {
    min-height: 1px;
    outline: none;
  }

  /* Search, the totals and a selection's buttons stay at hand in a long history. A phone has room for the last only. */
  .head {
    top: 0;
    z-index: 1;
    border-radius: 14px 14px 0 0;
    background: var(--card);
  }

  .selecting {
    position: sticky;
  }

  section:has(> .selecting) {
    --pinned: var(--head);
  }

  @media (width >= 40rem) and (height >= 36rem) {
    section {
      --pinned: var(--head);
    }

    .head {
      position: sticky;
    }
  }

  .card > .head {
    box-shadow: 0 1px var(--line);
  }

  .narrowed {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 0.5rem;
    padding: 0 0.5rem 0 var(--inset);
    background: var(--accent-soft);
    font-size: 0.875rem;
    overflow-wrap: anywhere;
  }
</style>

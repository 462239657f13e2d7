<!-- @component Search and filter; or, while rows are selected, what can be done to them. -->
<script lang="ts">
  import { send } from '../client/send';
  import { CATEGORY_NAMES, countIn } from '../state/counts';
  import { targetsOf } from '../state/row';
  import { summary } from '../state/summary.svelte';
  import { view } from '../state/view.svelte';
  import { formatCount } from '../../text/units';
  import { filter } from './filter.svelte';
  import { moveRows } from './move-rows';
  import { removeRows } from './discard';

  // Only rows that are shown, so that a filter never hides what a button is about to act on.
  const selected = $derived(
    view.selected.size ? filter.rows.filter(({ key }) => view.selected.has(key)) : [],
  );
  const all = $derived(selected.length > 0 && selected.length === filter.rows.length);

  const ONE_CAUSE = 'One cause';

  function show(choice: typeof filter.show | typeof ONE_CAUSE): void {
    if (choice === ONE_CAUSE) return;
    filter.show = choice;
    filter.cause = undefined;
  }

  function selectAll(): void {
    if (all) view.selected.clear();
    else for (const { key } of filter.rows) view.selected.add(key);
  }
</script>

<div class="toolbar buttons" tabindex="-1">
  <input
    type="checkbox"
    aria-label="Select all"
    checked={all}
    indeterminate={selected.length > 0 && !all}
    onchange={selectAll}
  />
  {#if selected.length > 0}
    <span class="count">{formatCount(selected.length)} selected</span>
    <div class="selection" role="group" aria-label="Selected">
      <button class="quiet" onclick={() => send('pause', { targets: targetsOf(selected) })}>Pause</button>
      <button class="quiet" onclick={() => send('resume', { targets: targetsOf(selected) })}>Resume</button>
      <button class="quiet" onclick={() => moveRows(selected, 'top')}>To top</button>
      <button class="quiet" onclick={() => moveRows(selected, 'bottom')}>To bottom</button>
      <button class="quiet" onclick={() => removeRows(selected)}>Remove</button>
    </div>
  {:else}
    <input type="search" aria-label="Search" placeholder="Search" bind:value={filter.search} />
    <select aria-label="Show" bind:value={() => (filter.cause ? ONE_CAUSE : filter.show), show}>
      {#if filter.cause}<option value={ONE_CAUSE}>
          {ONE_CAUSE} ({formatCount(filter.rows.length)})
        </option>{/if}
      <option value="All">All ({formatCount(summary.counts.files)})</option>
      {#each CATEGORY_NAMES as category (category)}
        <option value={category}>{category} ({formatCount(countIn(summary.counts, category))})</option>
      {/each}
    </select>
  {/if}
</div>

<style>
  .toolbar {
    gap: 0.25rem 0.65rem;
    padding: 0 1rem 0.65rem;
    font-size: 0.875rem;
  }

  input[type='search'] {
    flex: 1 1 6rem;
  }

  input[type='search'],
  select {
    border-color: var(--line);
  }

  select {
    width: 9rem;
    text-overflow: ellipsis;
  }

  .count {
    flex: 1;
    font-weight: 600;
    white-space: nowrap;
  }

  .selection {
    display: flex;
    flex-wrap: wrap;
    margin-inline: -0.6rem;
  }
</style>

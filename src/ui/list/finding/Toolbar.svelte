<!-- @component Search, filter and sort; or, while rows are selected, what can be done to them. -->
<script lang="ts">
  import ArrowUpDown from '@lucide/svelte/icons/arrow-up-down';
  import ListFilter from '@lucide/svelte/icons/list-filter';
  import { send } from '../../client/send';
  import { CATEGORY_NAMES, countIn } from '../../state/counts';
  import { targetsOf } from '../../state/row';
  import { summary } from '../../state/summary.svelte';
  import { view } from '../../state/view.svelte';
  import { formatCount } from '../../../text/units';
  import { removeRows } from '../actions/discard';
  import { filter, type Shown } from './filter.svelte';
  import { moveRows } from '../actions/move-rows';
  import { selectAll } from '../actions/select';
  import { readGroupPaths } from './search.svelte';
  import { SORTS } from './sections';
  import { STAGES, TYPES } from './views';

  const ONE_CAUSE = 'One cause';

  const { selected, rows } = $derived(filter);
  const all = $derived(selected.length > 0 && selected.length === rows.length);

  function show(choice: Shown | typeof ONE_CAUSE): void {
    if (choice !== ONE_CAUSE) filter.show = choice;
  }

  function toggleAll(): void {
    if (all) view.selected.clear();
    else selectAll();
  }
</script>

{#snippet option(name: string, count = 0)}
  <option value={name}>{name} ({formatCount(count)})</option>
{/snippet}

<div class="toolbar" tabindex="-1">
  <label class="all">
    <input
      type="checkbox"
      aria-label="Select all"
      checked={all}
      indeterminate={selected.length > 0 && !all}
      onchange={toggleAll}
    />
  </label>
  {#if selected.length > 0}
    <div class="selection" role="group" aria-label="Selected">
      <strong>{formatCount(selected.length)} selected</strong>
      <button class="quiet" onclick={() => send('pause', { targets: targetsOf(selected) })}>Pause</button>
      <button class="quiet" onclick={() => send('resume', { targets: targetsOf(selected) })}>Resume</button>
      <button class="quiet" onclick={() => moveRows(selected, 'top')}>To top</button>
      <button class="quiet" onclick={() => moveRows(selected, 'bottom')}>To bottom</button>
      <button class="quiet" onclick={() => removeRows(selected)}>Remove</button>
    </div>
  {:else}
    <input
      type="search"
      aria-label="Search"
      aria-keyshortcuts="/"
      placeholder="Search"
      bind:value={filter.search}
      oninput={readGroupPaths}
    />
    <div class="button quiet" title="Show">
      <ListFilter /><span aria-hidden="true">{filter.cause ? ONE_CAUSE : filter.show}</span>
      <select aria-label="Show" bind:value={() => (filter.cause ? ONE_CAUSE : filter.show), show}>
        {#if filter.cause}{@render option(ONE_CAUSE, rows.length)}{/if}
        {#each Object.keys(STAGES) as name (name)}{@render option(name, filter.sizes[name])}{/each}
        <optgroup label="Type">
          {#each Object.keys(TYPES) as name (name)}{@render option(name, filter.sizes[name])}{/each}
        </optgroup>
        <optgroup label="State of the files">
          {#each CATEGORY_NAMES as name (name)}{@render option(name, countIn(summary.counts, name))}{/each}
        </optgroup>
      </select>
    </div>
    <div class="button quiet" title="Sort the history">
      <ArrowUpDown /><span aria-hidden="true">{filter.sort}</span>
      <select aria-label="Sort" bind:value={filter.sort}>
        {#each SORTS as sort (sort)}<option>{sort}</option>{/each}
      </select>
    </div>
  {/if}
</div>

<style>
  .toolbar {
    display: flex;
    align-items: center;
    gap: 0.15rem;
    padding: 0.35rem 0.5rem 0.35rem var(--inset);
    border-top: 1px solid var(--line);
    outline: none;
    font-size: 0.875rem;
  }

  .all {
    display: grid;
    flex: none;
    place-items: center;
    width: 2rem;
    height: var(--control);
    margin-inline-end: 0.6rem;
  }

  input[type='search'] {
    flex: 1;
    width: 0;
    margin-inline-end: 0.25rem;
    border-color: transparent;
    background: var(--page);
    text-overflow: ellipsis;
  }

  /* The browser's own list opens from a button that looks like the others. */
  select {
    position: absolute;
    inset: 0;
    width: 100%;
    color: var(--text);
    opacity: 0;
    cursor: pointer;
  }

  .selection {
    display: flex;
    flex: 1;
    flex-wrap: wrap;
    align-items: center;
  }

  strong {
    margin-inline-end: auto;
    font-weight: 600;
  }

  @media (width < 40rem) {
    span {
      display: none;
    }

    .button {
      width: var(--control);
    }
  }
</style>

<!-- @component A row's type, which gives way to the box that selects the row. -->
<script lang="ts">
  import { library } from '../../state/library.svelte';
  import type { Row } from '../../state/row';
  import { view } from '../../state/view.svelte';
  import { select } from '../actions/select';
  import { typeOf, TYPES, type Type } from '../finding/views';

  const HUES: Partial<Record<Type, number>> = {
    Videos: 300,
    Audio: 350,
    Documents: 250,
    Images: 145,
    Archives: 70,
    'Programs and data': 200,
    'Folders and sites': 175,
  };

  const { row, describedBy }: { row: Row; describedBy: string } = $props();
  const type = $derived(typeOf(row));
  const Icon = $derived(TYPES[type]);
</script>

<div class={{ selecting: view.selected.size > 0, plain: !HUES[type] }} style:--hue={HUES[type]} title={type}>
  <Icon size={17} />
  {#if library.rows.length > 1}
    <label>
      <input
        type="checkbox"
        aria-label="Select"
        aria-describedby={describedBy}
        checked={view.selected.has(row.key)}
        onclick={({ shiftKey }) => select(row, shiftKey)}
      />
    </label>
  {/if}
</div>

<style>
  div,
  label {
    display: grid;
    place-items: center;
    border-radius: var(--radius);
  }

  div {
    position: relative;
    grid-area: icon;
    width: var(--icon, 2rem);
    height: var(--icon, 2rem);
    margin-inline: calc(1rem - var(--icon, 2rem) / 2);
    background: light-dark(oklch(0.95 0.025 var(--hue)), oklch(0.3 0.035 var(--hue)));
    color: light-dark(oklch(0.5 0.11 var(--hue)), oklch(0.8 0.09 var(--hue)));
  }

  .plain {
    background: var(--sunken);
    color: var(--muted);
  }

  label {
    position: absolute;
    inset: 0;
    background: var(--sunken);
    opacity: 0;
    cursor: pointer;
  }

  label:hover,
  label:has(:focus-visible),
  .selecting label {
    opacity: 1;
  }
</style>

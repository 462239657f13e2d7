<!-- @component What a download's row and a group's row share: the name, the status line and the common buttons. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import Pause from '@lucide/svelte/icons/pause';
  import Play from '@lucide/svelte/icons/play';
  import Trash from '@lucide/svelte/icons/trash';
  import type { Snippet } from 'svelte';
  import type { Proof } from '../../model/download';
  import { isFinished, WORKING_STATES } from '../../model/status';
  import { send } from '../client/send';
  import { closing } from '../saving/closing.svelte';
  import ClosingNote from '../saving/ClosingNote.svelte';
  import { saves } from '../saving/saves.svelte';
  import { library } from '../state/library.svelte';
  import { targetsOf, type Row } from '../state/row';
  import { toggle, view } from '../state/view.svelte';
  import { PROOFS, STATE_LABELS } from '../words/status';
  import { formatPercent } from '../../text/units';
  import { removeRows } from './discard';
  import { filter } from './filter.svelte';
  import RowName from './RowName.svelte';

  interface Props {
    row: Row;
    proof?: Proof;
    /** Follow the state on the status line. */
    words: string[];
    resumable: boolean;
    /** Its files are being saved one by one, with no progress of their own. */
    autoSaving?: boolean;
    map: Snippet;
    /** Buttons that save. */
    buttons: Snippet;
    notes: Snippet;
    details: Snippet;
  }

  const { row, proof, words, resumable, autoSaving, map, buttons, notes, details }: Props = $props();
  const id = $props.id();
  const saving = $derived(saves.progress.get(row.key));
  const closesAt = $derived(closing.endsAt.get(row.key));
  const state = $derived(saving || autoSaving ? 'saving' : row.state);
  const working = $derived(WORKING_STATES.includes(row.state));
  const detailed = $derived(view.detailed.has(row.key));
  const shownProof = $derived(isFinished(row.state) ? proof : undefined);
</script>

<div
  role="listitem"
  tabindex="-1"
  class={['row', { selected: view.selected.has(row.key) }]}
  aria-posinset={filter.positions.get(row.key)}
  aria-setsize={filter.rows.length}
  data-state={state}
  data-proof={shownProof}
>
  <div class="head">
    {#if library.rows.length > 1}
      <input
        type="checkbox"
        aria-label="Select"
        aria-describedby={id}
        checked={view.selected.has(row.key)}
        onchange={() => toggle(view.selected, row.key)}
      />
    {/if}
    <RowName {id} name={row.name} />
  </div>
  <div class="offers">
    {#if saving}
      <button aria-describedby={id} disabled={closesAt !== undefined} onclick={() => saves.cancel(row.key)}>
        Cancel
      </button>
    {:else}
      {@render buttons()}
    {/if}
  </div>
  <div class="actions">
    {#if working || resumable}
      <!-- One button for both, so that the keyboard's focus stays on it. -->
      <button
        class={working ? 'quiet icon' : 'tinted icon'}
        aria-label={working ? 'Pause' : 'Resume'}
        title={working ? 'Pause' : 'Resume'}
        aria-describedby={id}
        onclick={() => send(working ? 'pause' : 'resume', { targets: targetsOf([row]) })}
      >
        {#if working}<Pause />{:else}<Play />{/if}
      </button>
    {/if}
    <button
      class="quiet icon"
      aria-label="Remove"
      title="Remove"
      aria-describedby={id}
      onclick={() => removeRows([row])}
    >
      <Trash />
    </button>
    <button
      class="quiet icon expand"
      aria-label="Details"
      title="Details"
      aria-describedby={id}
      aria-expanded={detailed}
      onclick={() => toggle(view.detailed, row.key)}
    >
      <ChevronDown />
    </button>
  </div>
  <div class="body">
    {@render map()}
    <p class="status">
      <strong>{STATE_LABELS[state]}</strong>
      {#if library.differences.has(row.key)}<span class="origin">
          {`${library.differences.get(row.key)} `}
        </span>{/if}
      {#each saving ? [formatPercent(saving.done, saving.total)] : words as word, index (index)}
        <span>{`${word} `}</span>
      {/each}
      {#if shownProof && !saving}
        <span class={shownProof} title={PROOFS[shownProof].text}>{PROOFS[shownProof].label}</span>
      {/if}
    </p>
    {#if closesAt !== undefined}<ClosingNote endsAt={closesAt} />{/if}
    {@render notes()}
    {#if detailed}{@render details()}{/if}
  </div>
</div>

<style>
  .row {
    --tone: var(--accent);
    --label: var(--tone);
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto auto;
    align-items: center;
    gap: 0.45rem 0.35rem;
    padding: 0.65rem 1rem 0.8rem;
    border-top: 1px solid var(--line);
    outline-offset: -2px;
  }

  .selected {
    background: color-mix(in srgb, var(--accent-soft) 55%, transparent);
  }

  [data-state='queued'],
  [data-state='paused'] {
    --tone: color-mix(in srgb, var(--muted) 70%, var(--card));
    --label: var(--muted);
  }

  [data-state='complete'] {
    --tone: color-mix(in srgb, var(--accent) 45%, var(--card));
    --label: var(--accent);
  }

  [data-state='saved'] {
    --tone: var(--edge);
    --label: var(--muted);
  }

  [data-state='waiting'],
  [data-state='blocked'] {
    --tone: light-dark(#d9982f, #c79a52);
    --label: var(--warning);
  }

  .head {
    display: flex;
    align-items: center;
    gap: 0.65rem;
  }

  .origin {
    color: var(--text);
    overflow-wrap: anywhere;
  }

  .offers {
    display: flex;
    flex-wrap: wrap;
    gap: 0.35rem;
  }

  .actions {
    display: flex;
    gap: 0.1rem;
    margin-right: -0.4rem;
  }

  .expand[aria-expanded='true'] > :global(svg) {
    rotate: 180deg;
  }

  .body {
    display: grid;
    grid-column: 1 / -1;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.35rem;
  }

  .status {
    display: flex;
    flex-wrap: wrap;
    gap: 0 0.9rem;
    color: var(--muted);
    font-size: 0.8125rem;
    font-variant-numeric: tabular-nums;
  }

  strong {
    color: var(--label);
    font-weight: 600;
  }

  .verified {
    color: var(--accent);
  }

  .unproven {
    color: var(--warning);
  }

  /* On a phone the name needs its line, so buttons with words go under the status. */
  @media (width < 30rem) {
    .row {
      grid-template-columns: minmax(0, 1fr) auto;
      padding-inline: 0.75rem;
    }

    .offers {
      grid-area: 3 / 1 / auto / -1;
    }

    .offers:not(:has(:global(button))) {
      display: none;
    }
  }
</style>

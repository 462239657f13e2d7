<!-- @component What every row shares: its name, how it stands, one next step, and Details with all the rest. -->
<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down-to-line';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Pause from '@lucide/svelte/icons/pause';
  import type { Snippet } from 'svelte';
  import type { Proof, SourcePage } from '../../../model/download';
  import { isFinished, WORKING_STATES } from '../../../model/status';
  import { host } from '../../client/host';
  import { closing } from '../../saving/closing.svelte';
  import ClosingNote from '../../saving/ClosingNote.svelte';
  import { saves } from '../../saving/saves.svelte';
  import { library } from '../../state/library.svelte';
  import type { Row } from '../../state/row';
  import { view } from '../../state/view.svelte';
  import { formatPercent } from '../../../text/units';
  import DetailsPanel from './DetailsPanel.svelte';
  import { filter } from '../finding/filter.svelte';
  import { pauseOrResume, toggleDetails } from '../actions/keys';
  import { select } from '../actions/select';
  import RowIcon from './RowIcon.svelte';
  import RowName from './RowName.svelte';
  import RowStatus from './RowStatus.svelte';

  interface Props {
    row: Row;
    proof?: Proof;
    /** Follow the state on the status line. */
    words: string[];
    /** The bytes stored, which a finished row shows in place of its bar. */
    size: number;
    /** Where it went, once it is saved. */
    place?: string;
    page?: SourcePage;
    resumable: boolean;
    /** Its files are being saved one by one, with no progress of their own. */
    autoSaving?: boolean;
    map: Snippet;
    /** In the row, apart from its next step: what the user may also do meanwhile. */
    offers?: Snippet;
    /** In the row: the next step, where that is not Pause or Resume. */
    buttons: Snippet;
    /** In the row: only what the user must see. */
    notes: Snippet;
    /** At the top of Details: every other button. */
    more?: Snippet;
    details: Snippet;
  }

  const {
    row,
    proof,
    words,
    size,
    place,
    page,
    resumable,
    autoSaving,
    map,
    offers,
    buttons,
    notes,
    more,
    details,
  }: Props = $props();
  const id = $props.id();
  const saving = $derived(saves.progress.get(row.key));
  const closesAt = $derived(closing.endsAt.get(row.key));
  const state = $derived(saving || autoSaving ? 'saving' : row.state);
  const working = $derived(WORKING_STATES.includes(row.state));
  const finished = $derived(isFinished(row.state));
  /** It failed before its first byte, so it has no bar and no figures. */
  const bare = $derived(row.state === 'blocked' && size === 0);
  const detailed = $derived(view.detailed === row.key);

  function openOnClick({ target, shiftKey, ctrlKey, metaKey }: MouseEvent): void {
    if (!(target instanceof Element) || target.closest('button, a, label, input')) return;
    if (shiftKey || ctrlKey || metaKey) select(row, shiftKey);
    else if (getSelection()?.isCollapsed) toggleDetails(row);
  }
</script>

<div
  role="listitem"
  tabindex="-1"
  class={['row', { finished, bare, marked: detailed || view.selected.has(row.key) }]}
  aria-posinset={filter.positions.get(row.key)}
  aria-setsize={filter.rows.length}
  data-state={state}
  data-proof={finished ? proof : undefined}
>
  <!-- The Details button and Enter do the same for the keyboard. -->
  <div class="line" role="presentation" onclick={openOnClick}>
    <RowIcon {row} describedBy={id} />
    <div class="name"><RowName {id} name={row.name} /></div>
    <RowStatus
      {row}
      {state}
      {size}
      {place}
      {page}
      proof={finished && !saving ? proof : undefined}
      words={[
        library.differences.get(row.key) ?? [],
        saving ? formatPercent(saving.done, saving.total) : words,
      ].flat()}
    />
    {#if !finished}<div class={['map', { 'visually-hidden': bare }]}>
        {@render map()}
      </div>{/if}
    {#if !finished}<div class="offers">{@render offers?.()}</div>{/if}
    <div class="actions">
      {#if saving}
        <button aria-describedby={id} disabled={closesAt !== undefined} onclick={() => saves.cancel(row.key)}>
          Cancel
        </button>
      {:else}
        {#if finished}{@render offers?.()}{/if}
        {@render buttons()}
        {#if state === 'saved'}<host.FileButtons {row} />{/if}
      {/if}
      {#if working || resumable}
        <!-- One button for both, so that the keyboard's focus stays on it. -->
        <button
          class={working || row.state === 'blocked' ? 'quiet switch' : 'tinted switch'}
          aria-label={working ? 'Pause' : 'Resume'}
          aria-describedby={id}
          onclick={() => pauseOrResume(row)}
        >
          {#if working}<Pause />{:else}<ArrowDown />{/if}<span>{working ? 'Pause' : 'Resume'}</span>
        </button>
      {/if}
      <button
        class="quiet icon"
        aria-label="Details"
        title="Details"
        aria-describedby={id}
        aria-expanded={detailed}
        onclick={() => toggleDetails(row)}
      >
        <ChevronRight />
      </button>
    </div>
  </div>
  <div class="notes">
    {#if finished && saving}{@render map()}{/if}
    {#if closesAt !== undefined}<ClosingNote endsAt={closesAt} />{/if}
    {@render notes()}
  </div>
  {#if detailed}<DetailsPanel {row} {place} {page} {more}>{@render details()}</DetailsPanel>{/if}
</div>

<style>
  .row {
    position: relative;
    --tone: var(--accent);
    --label: var(--tone);
    border-top: 1px solid var(--line);
    outline-offset: -2px;

    &,
    & :global(:is(button, input)) {
      scroll-margin-block: calc(var(--pinned, 0px) + 2.5rem) 2.5rem;
    }
  }

  .marked {
    background: color-mix(in srgb, var(--accent-soft) 55%, transparent);
  }

  [data-state='queued'],
  [data-state='paused'],
  [data-state='saved'] {
    --tone: color-mix(in srgb, var(--muted) 70%, var(--card));
    --label: var(--muted);
  }

  [data-state='waiting'],
  [data-state='blocked'] {
    --tone: light-dark(#d9982f, #c79a52);
    --label: var(--warning);
  }

  .line {
    display: grid;
    grid-template:
      'icon name offers actions'
      'icon map map actions'
      'icon status status actions' / auto minmax(0, 1fr) auto auto;
    align-items: center;
    gap: 0 0.75rem;
    padding: 0.6rem 0.5rem 0.55rem var(--inset);

    @media (hover: hover) {
      &:hover {
        background: color-mix(in srgb, var(--sunken) 45%, transparent);
      }
    }
  }

  .finished .line {
    grid-template: 'icon name actions' 'icon status actions' / auto minmax(0, 1fr) auto;
    padding-block: 0.3rem;
  }

  .offers {
    display: flex;
    grid-area: offers;
    margin: -0.15rem -0.6rem;

    & > :global(button) {
      min-height: 1.5rem;
      color: var(--accent);
      font-size: 0.8125rem;
    }
  }

  /* As wide for Pause as for Resume, so that the bars of all rows end in line. */
  .actions .switch {
    width: 6.5rem;
    padding: 0;
  }

  .name {
    grid-area: name;
  }

  .map {
    grid-area: map;
    padding-block: 0.3rem;
  }

  .actions {
    display: flex;
    grid-area: actions;
    justify-content: end;
    gap: 0.15rem;
  }

  .notes {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.35rem;
    margin-top: -0.3rem;
    padding: 0 var(--inset) 0.55rem;

    &:not(:has(:global(*))) {
      display: none;
    }
  }

  @media (width >= 40rem) {
    .finished .line {
      --control: 2rem;
      --icon: 1.75rem;
      grid-template: 'icon name status actions' / auto minmax(0, 7fr) minmax(0, 13fr) minmax(
          var(--buttons, 8rem),
          auto
        );
      padding-block: 0.125rem;
    }

    /* Columns stay in line with those of a row that has a button to save. */
    :global([role='list']:has([data-state='complete'])) {
      --buttons: 11.25rem;
    }

    .bare .line {
      grid-template: 'icon name status offers actions' / auto minmax(0, 1fr) auto auto auto;
      padding-block: 0.4rem 0.5rem;

      & :global(.source) {
        display: none;
      }
    }

    .notes {
      padding-inline-start: calc(var(--inset) + 2.75rem);
    }
  }

  /* Where the list is narrow, names need the room more than columns do. */
  @media (40rem <= width < 64rem) {
    .finished .line {
      grid-template-columns: auto minmax(0, 1fr) fit-content(45%) auto;
    }
  }

  @media (72rem <= width < 100rem) {
    :global(body:has([data-panel])) .finished .line {
      grid-template-columns: auto minmax(0, 1fr) fit-content(45%) auto;
    }
  }

  /* On a phone the bar and its figures need the whole width. */
  @media (width < 40rem) {
    .row:not(.finished) .line {
      grid-template:
        'icon name actions' 'map map map' 'status status status' 'offers offers offers' / auto minmax(0, 1fr)
        auto;
      padding-top: 0.2rem;
    }

    .line {
      padding-inline-end: 0.25rem;
      column-gap: 0.6rem;
    }

    .offers {
      margin: 0 -0.6rem;

      & > :global(button) {
        min-height: var(--control);
        margin-block: -0.45rem -0.55rem;
      }
    }

    .actions .switch {
      width: auto;
      min-width: var(--control);
      padding: 0 0.6rem;

      &[aria-label='Pause'] span,
      &[aria-label='Resume'] :global(svg) {
        display: none;
      }
    }

    /* Its Save button leaves too little room beside it. */
    .finished:not([data-state='saved']) .line {
      grid-template-areas: 'icon name actions' 'icon status status';

      & :global(.status) {
        padding-inline-end: 0.6rem;
      }
    }

    /* The sentence below says it. */
    .bare :global(.status) {
      display: none;
    }

    .map {
      padding: 0 0.5rem 0.3rem 0;
    }
  }
</style>

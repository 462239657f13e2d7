<!-- @component The menu for many rows. It saves and exports the selection, or else all rows that are shown. -->
<script lang="ts">
  import { SAVE_ALL, type SaveAllRequest } from '../../app/interface/saving';
  import { send } from '../client/send';
  import { host } from '../client/host';
  import { copyLinks } from '../list/actions/copy-links';
  import { removeRows } from '../list/actions/discard';
  import { filter } from '../list/finding/filter.svelte';
  import Menu from '../shell/Menu.svelte';
  import Modal from '../shell/Modal.svelte';
  import { library } from '../state/library.svelte';
  import { summary } from '../state/summary.svelte';
  import { counted, formatPercent } from '../../text/units';
  import { closing } from './closing.svelte';
  import ClosingNote from './ClosingNote.svelte';
  import { folders } from './folders.svelte';
  import { saves } from './saves.svelte';

  const { selected } = $derived(filter);
  const rows = $derived(selected.length > 0 ? selected : filter.matching);
  const { complete = 0, saved = 0, blocked, waiting } = $derived(summary.counts.states);
  const savedRows = $derived(library.rows.filter(({ state }) => state === 'saved'));
  const saving = $derived(saves.progress.get(SAVE_ALL));
  const closesAt = $derived(closing.endsAt.get(SAVE_ALL));
  let choosing = $state(false);

  function save(to: SaveAllRequest['to']): void {
    choosing = false;
    void send('saveAll', { rows, to });
  }

  function saveAll(): void {
    if (folders.state.canPickFolder) choosing = true;
    else save('zip');
  }
</script>

{#if complete > 1 && !saving && !host.savesItself && !folders.of()}
  <button class="tinted wide" onclick={saveAll}>Save all</button>
{/if}
<Menu label="More">
  {#if selected.length > 0 || filter.active}
    <p class="hint scope" aria-hidden="true">
      For the {counted(rows.length, 'row')}
      {selected.length > 0 ? 'selected' : 'shown'}
    </p>
  {/if}
  <button role="menuitem" disabled={saving !== undefined || complete + saved === 0} onclick={saveAll}>
    Save all
  </button>
  <button role="menuitem" onclick={() => send('exportResults', { rows })}>Export results</button>
  <button role="menuitem" onclick={() => copyLinks(rows)}>Copy links</button>
  {#if saved > 0}<button role="menuitem" onclick={() => send('exportSums', { rows })}>SHA256SUMS</button>{/if}
  {#if blocked || waiting || savedRows.length > 0}<hr />{/if}
  {#if blocked || waiting}
    <button role="menuitem" onclick={() => send('resume', { targets: 'all', only: 'failing' })}>
      Retry all
    </button>
  {/if}
  {#if savedRows.length > 0}<button role="menuitem" onclick={() => removeRows(savedRows)}>
      Clear saved
    </button>{/if}
</Menu>
{#if saving}
  <div class="saving">
    <p class="hint">
      Saving: {formatPercent(saving.done, saving.total)}
      <button class="link" disabled={closesAt !== undefined} onclick={() => saves.cancel(SAVE_ALL)}>
        Cancel
      </button>
    </p>
    {#if closesAt !== undefined}<ClosingNote endsAt={closesAt} />{/if}
  </div>
{/if}

{#if choosing}
  <Modal title="Save all" onclose={() => (choosing = false)}>
    <p>
      Every finished file {selected.length > 0 ? 'of the selection' : 'that the list shows'} is saved. Failed and
      unfinished ones are left out.
    </p>
    <div class="buttons">
      <button class="primary" onclick={() => save('folder')}>Save to folder</button>
      <button onclick={() => save('zip')}>Save as ZIP</button>
    </div>
  </Modal>
{/if}

<style>
  .saving {
    flex-basis: 100%;
  }

  .scope {
    padding: 0.25rem 0.85rem;
  }

  hr {
    margin: 0.25rem 0;
    border: 0;
    border-top: 1px solid var(--line);
  }

  /* The counts need the room. */
  :global(body:has([data-panel])) .wide {
    display: none;
  }

  @media (width < 40rem) {
    .wide {
      display: none;
    }
  }
</style>

<!-- @component Saving and exporting for the selection, or else for all rows that are shown. -->
<script lang="ts">
  import { canPickFolder } from './destinations';
  import { host } from '../client/host';
  import { filter } from '../list/filter.svelte';
  import Modal from '../shell/Modal.svelte';
  import { summary } from '../state/summary.svelte';
  import { view } from '../state/view.svelte';
  import { counted, formatPercent } from '../../text/units';
  import { closing } from './closing.svelte';
  import ClosingNote from './ClosingNote.svelte';
  import { folders } from './folders.svelte';
  import { copyLinks, exportResults, exportSums } from './many-rows';
  import { saveAllAsZip, saveAllToFolder } from './save-all';
  import { SAVE_ALL, saves } from './saves.svelte';

  const SEVERAL = 3;

  const selected = $derived(
    view.selected.size ? filter.rows.filter(({ key }) => view.selected.has(key)) : [],
  );
  const rows = $derived(selected.length > 0 ? selected : filter.rows);
  const { complete = 0, saved = 0 } = $derived(summary.counts.states);
  const saving = $derived(saves.progress.get(SAVE_ALL));
  const closesAt = $derived(closing.endsAt.get(SAVE_ALL));
  let choosing = $state(false);

  function save(how: typeof saveAllAsZip): void {
    choosing = false;
    void how(rows);
  }
</script>

<div class="many">
  <div class="buttons" role="group" aria-label={selected.length > 0 ? 'The selection' : 'The list'}>
    <button
      class={complete > 1 ? 'tinted' : 'quiet'}
      disabled={saving !== undefined || complete + saved === 0}
      onclick={() => (canPickFolder() ? (choosing = true) : save(saveAllAsZip))}
    >
      Save all
    </button>
    <button class="quiet" onclick={() => exportResults(rows)}>Export results</button>
    <button class="quiet" onclick={() => copyLinks(rows)}>Copy links</button>
    {#if saved > 0}<button class="quiet" onclick={() => exportSums(rows)}>SHA256SUMS</button>{/if}
    {#if selected.length > 0}
      <span class="hint">of the selection</span>
    {:else if filter.active}
      <span class="hint">of the {counted(rows.length, 'row')} shown</span>
    {/if}
  </div>
  {#if saving}
    <p class="hint">
      Saving: {formatPercent(saving.done, saving.total)}
      <button class="link" disabled={closesAt !== undefined} onclick={() => saves.cancel(SAVE_ALL)}>
        Cancel
      </button>
    </p>
    {#if closesAt !== undefined}<ClosingNote endsAt={closesAt} />{/if}
  {:else if complete >= SEVERAL && canPickFolder() && !host.savesItself && folders.all.length === 0}
    <p class="hint">
      Files can save themselves as they finish.
      <button class="link" onclick={() => folders.choose()}>Choose a folder for them</button>
    </p>
  {/if}
</div>

{#if choosing}
  <Modal title="Save all" onclose={() => (choosing = false)}>
    <p>
      Every finished file {selected.length > 0 ? 'of the selection' : 'that the list shows'} is saved. Failed and
      unfinished ones are left out.
    </p>
    <div class="buttons">
      <button class="primary" onclick={() => save(saveAllToFolder)}>Save to folder</button>
      <button onclick={() => save(saveAllAsZip)}>Save as ZIP</button>
    </div>
  </Modal>
{/if}

<style>
  .many {
    display: grid;
    gap: 0.25rem;
    padding: 0 1rem 0.65rem;
  }

  .many .buttons {
    gap: 0.1rem 0.25rem;
    font-size: 0.8125rem;
  }
</style>

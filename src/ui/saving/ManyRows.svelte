<!-- @component Saving and exporting for the selection, or else for all rows that are shown. -->
<script lang="ts">
  import { SAVE_ALL, type SaveAllRequest } from '../../app/interface/saving';
  import { notices } from '../state/notices.svelte';
  import { query, send } from '../client/send';
  import { host } from '../client/host';
  import { filter } from '../list/filter.svelte';
  import Modal from '../shell/Modal.svelte';
  import { summary } from '../state/summary.svelte';
  import { view } from '../state/view.svelte';
  import { counted, formatPercent } from '../../text/units';
  import { closing } from './closing.svelte';
  import ClosingNote from './ClosingNote.svelte';
  import { folders } from './folders.svelte';
  import { saves } from './saves.svelte';

  const SEVERAL = 3;

  const selected = $derived(
    view.selected.size ? filter.rows.filter(({ key }) => view.selected.has(key)) : [],
  );
  const rows = $derived(selected.length > 0 ? selected : filter.rows);
  const { complete = 0, saved = 0 } = $derived(summary.counts.states);
  const saving = $derived(saves.progress.get(SAVE_ALL));
  const closesAt = $derived(closing.endsAt.get(SAVE_ALL));
  let choosing = $state(false);

  function save(to: SaveAllRequest['to']): void {
    choosing = false;
    void send('saveAll', { rows, to });
  }

  async function copyLinks(): Promise<void> {
    const links = await query('links', { rows });
    const text = await navigator.clipboard.writeText(links.join('\n')).then(
      () => `Copied ${counted(links.length, 'link')}.`,
      () => 'The browser refused to copy. Export results has the links too.',
    );
    notices.show({ text });
  }
</script>

<div class="many">
  <div class="buttons" role="group" aria-label={selected.length > 0 ? 'The selection' : 'The list'}>
    <button
      class={complete > 1 ? 'tinted' : 'quiet'}
      disabled={saving !== undefined || complete + saved === 0}
      onclick={() => (folders.state.canPickFolder ? (choosing = true) : save('zip'))}
    >
      Save all
    </button>
    <button class="quiet" onclick={() => send('exportResults', { rows })}>Export results</button>
    <button class="quiet" onclick={copyLinks}>Copy links</button>
    {#if saved > 0}<button class="quiet" onclick={() => send('exportSums', { rows })}>SHA256SUMS</button>{/if}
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
  {:else if complete >= SEVERAL && folders.state.canPickFolder && !host.savesItself && folders.all.length === 0}
    <p class="hint">
      Files can save themselves as they finish.
      <button class="link" onclick={() => send('chooseFolder', {})}>Choose a folder for them</button>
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
      <button class="primary" onclick={() => save('folder')}>Save to folder</button>
      <button onclick={() => save('zip')}>Save as ZIP</button>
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

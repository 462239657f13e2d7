<!-- @component What is good to know and can wait: the storage in use, and what holds for the whole queue. -->
<script lang="ts">
  import { host } from '../client/host';
  import { send } from '../client/send';
  import QueueNote from '../list/QueueNote.svelte';
  import { folders } from '../saving/folders.svelte';
  import { install } from '../state/install.svelte';
  import { library } from '../state/library.svelte';
  import { storage } from '../state/storage.svelte';
  import { summary } from '../state/summary.svelte';
  import { view } from '../state/view.svelte';
  import { formatSize } from '../../text/units';

  const SEVERAL = 3;

  const { complete = 0 } = $derived(summary.counts.states);
</script>

<footer class="stack hint">
  <QueueNote />
  {#if complete >= SEVERAL && folders.state.canPickFolder && !host.savesItself && folders.all.length === 0}
    <p>
      Files can save themselves as they finish.
      <button class="link" onclick={() => send('chooseFolder', {})}>Choose a folder for them</button>
    </p>
  {/if}
  {#if library.rows.length > 0}<p>
      {#if storage.usage !== undefined}<span>{formatSize(storage.usage)} in storage</span>{/if}
      {#if storage.persistent === false}
        <button class="link" onclick={() => (view.settingsOpen = true)}>
          may be cleared if the disk runs low
        </button>
      {/if}
    </p>{/if}
  {#if install.offered}<button onclick={() => install.ask()}>Install</button>{/if}
</footer>

<style>
  footer {
    justify-items: start;
    gap: 0.5rem;
    padding: 0.75rem 0.6rem;
    font-size: 0.75rem;
  }

  .link {
    text-align: start;
    white-space: normal;
  }
</style>

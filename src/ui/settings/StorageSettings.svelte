<script lang="ts">
  import { host } from '../client/host';
  import { send } from '../client/send';
  import { folders } from '../saving/folders.svelte';
  import KeepStorage from '../saving/KeepStorage.svelte';
  import { storage } from '../state/storage.svelte';
  import { formatSize } from '../../text/units';

  const folder = $derived(folders.of());
</script>

<h3>Saving and storage</h3>
{#if host.savesItself}
  <p>Each finished file is saved to the browser’s download folder, and its storage is freed.</p>
{:else if folders.state.canPickFolder}
  <p>
    {#if folder}
      Each finished file is saved to “{folder.name}”, and its storage is freed.
    {:else}
      Choose a folder, and each finished file is saved there and its storage freed. The browser refuses
      Downloads itself, but takes a folder inside it.
    {/if}
  </p>
  <div class="buttons">
    <button onclick={() => send('chooseFolder', {})}>Choose folder</button>
    {#if folder}<button onclick={() => send('forgetFolder', {})}>Stop saving there</button>{/if}
  </div>
{:else}
  <p>This browser cannot write to a folder, so each file is saved through its own downloads.</p>
{/if}
<p>
  {#if storage.usage !== undefined}{formatSize(storage.usage)} of the browser’s storage are in use.{/if}
  {#if storage.persistent}
    The browser will not clear it by itself.
  {:else}
    The browser may clear it when the disk runs low.
  {/if}
</p>
{#if storage.canPersist && !storage.persistent}
  <div class="buttons">
    <KeepStorage />
  </div>
{/if}

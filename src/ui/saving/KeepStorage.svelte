<!-- @component The one click that has the browser keep the storage when the disk runs low. -->
<script lang="ts">
  import { host } from '../client/host';
  import { storage } from '../state/storage.svelte';
  import { saves } from './saves.svelte';

  const HINTS = {
    address: 'The browser can protect them at 127.0.0.1, but not at localhost.',
    install: 'The browser agrees to that once KeepBytes is installed.',
    notifications: 'The browser agrees to that once KeepBytes may show notifications.',
  };
  const { move } = host;
  let declined = $state(false);
  const way = $derived(storage.wayToPersist);
</script>

{#if way === 'address' && move}
  <button disabled={move.share !== undefined || saves.busy} onclick={() => move.run()}>
    Move my downloads
  </button>
{:else}
  <button onclick={async () => (declined = !(await storage.persist()))}>Keep my downloads</button>
{/if}
<span class={['hint', { how: move?.share === undefined && !declined }]} role="status">
  {#if move?.share !== undefined}
    Moving: {Math.floor(move.share * 100)}%. Keep both tabs open.
  {:else if way}{HINTS[way]}{:else if declined}
    The browser declined. Install KeepBytes and ask again, or keep room on the disk.
  {/if}
</span>

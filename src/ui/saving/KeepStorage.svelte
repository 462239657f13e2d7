<!-- @component The one click that has the browser keep the storage when the disk runs low. -->
<script lang="ts">
  import { storage } from '../state/storage.svelte';

  const HINTS = {
    address:
      'The browser cannot be asked to keep storage for localhost. At this address it can, with a separate list.',
    install: 'The browser agrees to that once KeepBytes is installed.',
    notifications: 'The browser agrees to that once KeepBytes may show notifications.',
  };
  let declined = $state(false);
  const way = $derived(storage.wayToPersist);
</script>

{#if way === 'address'}
  <a class="button" href={location.href.replace('localhost', '127.0.0.1')} target="_blank" rel="noopener">
    Open at 127.0.0.1
  </a>
{:else}
  <button onclick={async () => (declined = !(await storage.persist()))}>Keep my downloads</button>
{/if}
<span class="hint" role="status">
  {#if way}{HINTS[way]}{:else if declined}
    The browser declined. Install KeepBytes and ask again, or keep room on the disk.
  {/if}
</span>

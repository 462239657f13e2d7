<!-- @component What concerns the whole app until the user acts: an update, or a folder that needs permission. -->
<script lang="ts">
  import { registration } from '../client/registration.svelte';
  import { send } from '../client/send';
  import { folders } from '../saving/folders.svelte';
  import { saves } from '../saving/saves.svelte';
  import { library } from '../state/library.svelte';

  const unsaved = $derived(library.rows.filter(({ state }) => state !== 'saved'));
  const lapsed = $derived(
    folders.all.filter(({ key, granted }) => !granted && unsaved.some(({ id }) => !key || key === id)),
  );
</script>

{#if registration.update}
  <div class="notice" role="status">
    <p>
      {registration.update === 'waiting'
        ? 'A new version of KeepBytes is ready. Downloads carry on through the update.'
        : 'A newer version of KeepBytes has taken over. Reload this tab; nothing is lost.'}
    </p>
    <button class="tinted" disabled={saves.busy} onclick={() => registration.applyUpdate()}>
      {registration.update === 'waiting' ? 'Update' : 'Reload'}
    </button>
  </div>
{/if}
{#each lapsed as folder (folder.key)}
  <div class="notice" role="status">
    <p>The browser needs your permission again to write to “{folder.name}”. Finished files wait here.</p>
    <button class="primary" onclick={() => send('allowFolder', { key: folder.key })}>Allow folder</button>
  </div>
{/each}

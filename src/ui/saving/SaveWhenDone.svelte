<!-- @component Offers a save that follows the download, and says that one is under way. -->
<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';
  import { backgroundLinkOf } from '../../model/background-fetch';
  import { isSavable, type Download } from '../../model/download';
  import { canSaveWhenDone, savesWhenDone } from '../../model/when-done';
  import { background } from '../client/background-fetch.svelte';
  import { host } from '../client/host';
  import { send } from '../client/send';
  import { library } from '../state/library.svelte';

  /** A row has it twice: the button stands `beside` the others where there is room, and else below. */
  const { download, beside = false }: { download: Download; beside?: boolean } = $props();
  const wide = new MediaQuery('(width >= 60rem)');
  const { key, status } = $derived(download);
  const isOffered = $derived(
    host.streams &&
      download.listed &&
      canSaveWhenDone(download) &&
      !isSavable(download) &&
      status.state !== 'blocked',
  );

  async function ask(): Promise<void> {
    const handsOver =
      background.isNeeded && status.state !== 'paused' && backgroundLinkOf(download, library.settings);
    await send('saveWhenDone', { key, wish: 'asked' });
    if (handsOver) await background.handToBrowser(key);
  }
</script>

{#if beside}
  {#if isOffered && wide.current && !savesWhenDone(download)}<button class="quiet" onclick={ask}>
      Save when done
    </button>{/if}
{:else if isOffered && savesWhenDone(download)}
  <p class="hint">
    Saves to the browser’s downloads when done.
    {#if host.needsTab}Once it shows there, you can close every tab, but not the browser.{/if}
  </p>
{:else if isOffered && !wide.current}
  <p class="hint"><button class="link" onclick={ask}>Save when done</button></p>
{/if}

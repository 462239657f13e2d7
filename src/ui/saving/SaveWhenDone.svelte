<!-- @component Offers a save that follows the download. -->
<script lang="ts">
  import { backgroundLinkOf } from '../../model/background-fetch';
  import { isSavable, type Download } from '../../model/download';
  import { canSaveWhenDone, savesWhenDone } from '../../model/when-done';
  import { background } from '../client/background-fetch.svelte';
  import { host } from '../client/host';
  import { send } from '../client/send';
  import { library } from '../state/library.svelte';

  const { download }: { download: Download } = $props();
  const { key, status } = $derived(download);
  const isOffered = $derived(
    host.streams &&
      download.listed &&
      canSaveWhenDone(download) &&
      !savesWhenDone(download) &&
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

{#if isOffered}<button class="quiet" onclick={ask}>Save when done</button>{/if}

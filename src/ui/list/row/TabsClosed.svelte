<!-- @component How a download goes on with no tab. -->
<script lang="ts">
  import { isWithBrowser } from '../../../model/status';
  import { isSavable, type Download } from '../../../model/download';
  import { savesWhenDone } from '../../../model/when-done';
  import { background } from '../../client/background-fetch.svelte';
  import { host } from '../../client/host';
  import { formatSize } from '../../../text/units';
  import WhenDoneHint from '../../saving/WhenDoneHint.svelte';

  const { download }: { download: Download } = $props();
  const { progress } = $derived(background);
</script>

{#if isWithBrowser(download.status)}
  <div class="buttons">
    <p class="hint">
      <!-- Chromium may never begin a fetch whose last tab closes before its first request. -->
      {#if progress?.downloaded}
        The browser is fetching this ({formatSize(progress.downloaded)} of {formatSize(progress.total)} so far).
        You can close every tab, but not the browser. It uses two connections, ignores your speed limits and hours,
        and needs room for a second copy.
      {:else}
        Handing this to the browser. Keep this tab open until its first bytes arrive.
      {/if}
    </p>
    <button onclick={() => background.review(true)}>Take back</button>
  </div>
{/if}
<!-- Where everything saves itself, that is no news. -->
{#if savesWhenDone(download) && !host.savesItself && !isSavable(download) && download.status.state !== 'blocked'}
  <WhenDoneHint />
{/if}

<style>
  p {
    flex: 1 1 14rem;
  }
</style>

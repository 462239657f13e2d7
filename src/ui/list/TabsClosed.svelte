<!-- @component Offers to hand a long download to the browser, which needs no open tab. -->
<script lang="ts">
  import { isWithBrowser } from '../../model/status';
  import { backgroundLinkOf } from '../../model/background-fetch';
  import { storedBytes, type Download } from '../../model/download';
  import { background } from '../client/background-fetch.svelte';
  import { host } from '../client/host';
  import { library } from '../state/library.svelte';
  import { LARGE, LONG_MS } from '../words/outlook';
  import { formatSize } from '../../text/units';

  const { download }: { download: Download } = $props();
  const { key, total, elapsedMs } = $derived(download);
  const withBrowser = $derived(isWithBrowser(download.status));
  const eligible = $derived(
    background.supported && backgroundLinkOf(download, library.settings) !== undefined,
  );
  const { progress } = $derived(background);
  // Once said, it stays, so that the button does not come and go with the speed.
  let matters = $state(false);

  $effect(() => {
    const stored = storedBytes(download);
    if (!stored) return;
    matters ||= total === undefined || total >= LARGE || (elapsedMs * (total - stored)) / stored > LONG_MS;
  });
</script>

{#if withBrowser}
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
{:else if host.needsTab && matters && eligible && download.status.state !== 'paused'}
  <p class="hint">
    <button class="link" disabled={background.starting} onclick={() => background.handToBrowser(key)}>
      Keep going with tabs closed
    </button>
  </p>
{/if}

<style>
  p {
    flex: 1 1 14rem;
  }
</style>

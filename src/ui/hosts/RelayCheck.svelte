<!-- @component A public page needs the user's permission to reach this device, and a worker cannot ask for it. -->
<script lang="ts">
  import { library } from '../state/library.svelte';
  import { answerTo } from './pair';

  const { retry }: { retry(): Promise<unknown> } = $props();
  let silent = $state(false);

  async function connect(): Promise<void> {
    silent = (await answerTo(library.settings.relayAddress)) === 'silent';
    if (!silent) await retry();
  }
</script>

<div class="buttons">
  <button type="button" onclick={connect}>Connect to relay</button>
  <span class="hint" role="status">
    {#if silent}
      No answer from {library.settings.relayAddress}. Run the command, and let this site reach your device if
      the browser asks.
    {/if}
  </span>
</div>

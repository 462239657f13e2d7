<!-- @component A public page needs the user's permission to reach this device, and a worker cannot ask for it. -->
<script lang="ts">
  import { HELLO_PATH } from '../../model/net/relay';
  import { library } from '../state/library.svelte';

  const { retry }: { retry(): Promise<unknown> } = $props();
  let silent = $state(false);

  async function connect(): Promise<void> {
    const hello = library.settings.relayAddress + HELLO_PATH;
    const init = { method: 'POST', credentials: 'omit', referrerPolicy: 'origin' } as const;
    silent = !(await fetch(hello, init).catch(() => undefined))?.ok;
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

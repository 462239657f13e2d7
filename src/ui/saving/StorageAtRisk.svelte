<!-- @component Asks for persistent storage as soon as much is at stake: sizes are known with the first reply. -->
<script lang="ts">
  import { host } from '../client/host';
  import { library } from '../state/library.svelte';
  import { storage } from '../state/storage.svelte';
  import { summary } from '../state/summary.svelte';
  import { LARGE } from '../words/outlook';
  import KeepStorage from './KeepStorage.svelte';

  const PUT_OFF = 'keepbytes-risk-accepted';
  let putOff = $state(localStorage.getItem(PUT_OFF) !== null);
  const atStake = $derived((summary.progress.bytesLeft ?? 0) + (storage.usage ?? 0));
  // Where the other address is sure to be there, the move is offered while it is still small.
  let canMove = $state(false);
  void host.move?.isReady().then((served) => (canMove = served));
  const matters = $derived(atStake >= LARGE || (canMove && library.rows.length > 0));

  function later(): void {
    putOff = true;
    localStorage.setItem(PUT_OFF, '');
  }
</script>

{#if storage.persistent === false && matters && !putOff}
  <div class="notice">
    <p>If the disk runs low, the browser may delete what is downloaded and not yet saved.</p>
    <KeepStorage />
    <button class="quiet" onclick={later}>Not now</button>
  </div>
{/if}

<style>
  /* How the browser is to be asked is part of the whole notice. */
  :global(.notices:not(.open)) .notice :global(.how) {
    display: none;
  }
</style>

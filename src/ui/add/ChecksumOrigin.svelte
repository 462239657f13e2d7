<!-- @component On a row that fails an imported checksum, or one given after its save: where that came from, and the way to drop it. -->
<script lang="ts">
  import { checksumOf, isFreed, failsChecksum, type Download } from '../../model/download';
  import { heldOf } from '../../model/sharing';
  import { send } from '../client/send';
  import { labelOf } from './imported-lists.svelte';

  const { download }: { download: Download } = $props();
  const checksum = $derived(checksumOf(download));
  const { sha256 } = $derived(download);
</script>

{#if checksum && (checksum.list || isFreed(download)) && failsChecksum(download)}
  <div class={['callout', { calm: !isFreed(download) }]}>
    {#if isFreed(download)}
      <p>The saved file does not match its SHA-256 checksum. Do not use it.</p>
      <code>expected {checksum.hex}<br />received {sha256}</code>
    {/if}
    <p>
      {#if checksum.list}
        The checksum is from <bdi>{labelOf(checksum.list)}</bdi>, which lists a file of this name. It may mean
        another.
      {:else}
        The checksum is the one that you gave for this link.
      {/if}
    </p>
    <div class="buttons">
      {#if isFreed(download)}<button onclick={() => send('startOver', { downloads: [heldOf(download)] })}>
          Start over
        </button>{/if}
      <button onclick={() => send('forgetChecksum', heldOf(download))}>Forget this checksum</button>
    </div>
  </div>
{/if}

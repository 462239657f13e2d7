<!-- @component Why a file that has every byte is not complete yet, and the way to finish it unchecked. -->
<script lang="ts">
  import type { Download } from '../../../model/download';
  import { awaitsOnlyChecks, lackOf } from '../../../model/evidence';
  import { heldOf } from '../../../model/sharing';
  import { send } from '../../client/send';
  import { LACKS } from '../../words/status';

  const { download }: { download: Download } = $props();
  const { status, suspect, secondReading } = $derived(download);
  const lack = $derived(lackOf(download));
  const readsAgain = $derived(secondReading !== undefined && suspect.length > 0);
</script>

{#if awaitsOnlyChecks(download) && (readsAgain || status.problem)}
  <div class="callout calm">
    <p>
      {#if readsAgain}
        {lack ? LACKS[lack] : ''} So KeepBytes reads it again, and compares this second reading with the first.
      {:else}
        Every byte that was announced is stored, but the last check, of the file’s end, has not passed.
      {/if}
      Without it the file is unproven, and may be wrong.
    </p>
    <div class="buttons">
      <button onclick={() => send('skipChecks', heldOf(download))}>Finish without it</button>
    </div>
  </div>
{/if}

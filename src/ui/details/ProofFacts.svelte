<!-- @component How far a download is proven, and a box to give it a checksum. -->
<script lang="ts">
  import type { Checksum } from '../../model/checksum';
  import { checksumOf, isFreed, type Download } from '../../model/download';
  import { lackOf } from '../../model/evidence';
  import { problemOf, type Problem } from '../../model/problem';
  import { isFinished } from '../../model/status';
  import { heldOf } from '../../model/sharing';
  import { send } from '../client/send';
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import { algorithmName } from '../../text/causes';
  import { LACKS, PROOFS } from '../words/status';

  const ORIGINS: Record<Checksum['from'], string> = {
    user: 'you',
    handler: 'the site',
    header: 'the server',
    metalink: 'a Metalink',
    'checksum-file': 'a checksum file',
  };

  const { download }: { download: Download } = $props();
  const { name, proof } = $derived(download);
  const stage = $derived(download.status.state);
  const checksum = $derived(checksumOf(download));
  const freed = $derived(isFreed(download));
  const lack = $derived(lackOf(download));
  let typed = $state('');
  /** A linked checksum file asks for it. */
  let login = $state.raw<Problem>();

  async function check(event?: SubmitEvent): Promise<void> {
    event?.preventDefault();
    login = undefined;
    try {
      await send('setTypedChecksum', { ...heldOf(download), name, typed });
      typed = '';
    } catch (error) {
      if (!('origin' in problemOf(error))) throw error;
      login = problemOf(error);
    }
  }
</script>

<p>
  {#if proof && isFinished(stage)}
    {PROOFS[proof].text}
    {#if proof === 'unproven' && lack}{LACKS[lack]}{/if}
  {:else}
    {checksum ? 'It must match its checksum.' : 'Each part is checked against its neighbours as it arrives.'}
  {/if}
</p>
{#if checksum}
  <p class="hint">
    {algorithmName(checksum.algorithm)} from {checksum.list?.name ?? ORIGINS[checksum.from]}{checksum.signed
      ? ', whose PGP signature is not checked'
      : ''}: <code>{checksum.hex}</code>
  </p>
{/if}
{#if proof !== 'verified' && !freed}
  <form class="buttons" onsubmit={check}>
    <!-- Not an input, which would join the lines of a checksum file. -->
    <textarea rows="1" aria-label="Expected hash" placeholder="Paste a checksum" required bind:value={typed}
    ></textarea>
    <button>Check</button>
  </form>
  {#if login}<div role="alert"><ProblemNote problem={login} retry={() => check()} /></div>{/if}
{/if}

<style>
  textarea {
    resize: none;
    flex: 1 1 8rem;
  }
</style>

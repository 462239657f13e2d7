<!-- @component Asks for the login of a mirror, or of a link that its mirrors stand in for. -->
<script lang="ts">
  import { lockedSource } from '../../../model/sources';
  import type { Download } from '../../../model/download';
  import { isUnderWay } from '../../../model/status';
  import { send } from '../../client/send';
  import ProblemNote from './ProblemNote.svelte';

  const { download }: { download: Download } = $props();
  const { key, status } = $derived(download);
  const problem = $derived(lockedSource(download)?.dropped);
  // A row's own problem has its form already.
  const isAsked = $derived(status.problem ? !('origin' in status.problem) : isUnderWay(status));
</script>

{#if problem && isAsked}
  <ProblemNote {problem} calm retry={() => send('resume', { targets: { keys: [key] }, only: 'failing' })} />
{/if}

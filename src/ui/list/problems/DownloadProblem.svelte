<!-- @component Why a download waits or is blocked, with a button for each next step. -->
<script lang="ts">
  import type { Download } from '../../../model/download';
  import type { Problem } from '../../../model/problem';
  import { send } from '../../client/send';
  import { retryAlike } from '../../hosts/retry-host';
  import { failedRepairWords } from '../../words/outlook';
  import { explain } from '../../words/problems';
  import { formatMoment } from '../../../text/units';
  import ProblemNote from './ProblemNote.svelte';
  import { STEPS } from './steps';

  const LONG_WAIT_MS = 60_000;

  /** A `brief` one has its first step only. */
  const { download, problem, brief }: { download: Download; problem: Problem; brief?: boolean } = $props();
  const { steps = [], final } = $derived(explain(problem));
  const { key } = $derived(download);
  const { state, retryAt } = $derived(download.status);
  const canTryNow = $derived(state === 'waiting' && !final);
  // Whether to keep a web page, or the version in hand, is a choice with no likelier answer.
  const isChoice = $derived(steps.includes('save-page') || steps.includes('keep-stored'));
  const shown = $derived(brief && !isChoice ? Number(!canTryNow) : steps.length);
  const repaired = $derived(failedRepairWords([download]));
</script>

<ProblemNote
  {problem}
  brief={brief && (canTryNow || steps.length > 0)}
  offered={steps}
  retry={() => retryAlike(download)}
  calm={state !== 'blocked'}
>
  {#if repaired}<p role="status">{repaired}</p>{/if}
  {#if canTryNow}
    <button onclick={() => send('resume', { targets: { keys: [key] } })}>Try now</button>
  {/if}
  {#each steps as step, index (step)}
    <button hidden={index >= shown} onclick={() => STEPS[step].run(download)}>{STEPS[step].label}</button>
  {/each}
  {#if retryAt && retryAt - Date.now() > LONG_WAIT_MS}
    <span class="hint">Next try: {formatMoment(retryAt)}</span>
  {/if}
</ProblemNote>

<style>
  p {
    flex-basis: 100%;
  }
</style>

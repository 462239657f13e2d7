<!-- @component Each cause that many downloads share, said once, with buttons for all of them. -->
<script lang="ts">
  import { send } from '../../client/send';
  import OnComputer from '../../hosts/OnComputer.svelte';
  import Remedy from '../../hosts/Remedy.svelte';
  import { appStepsFor } from '../../shell/app-steps';
  import { rowOfDownload } from '../../state/row';
  import { failedRepairWords } from '../../words/outlook';
  import { explain, sentencesOf, type Step } from '../../words/problems';
  import { counted, formatCount } from '../../../text/units';
  import { removeRows, startOver } from '../actions/discard';
  import { failures, type Fold } from './failures.svelte';
  import { filter } from '../finding/filter.svelte';
  import { STEPS } from './steps';

  /** The steps that need no answer for each download. */
  const FOR_MANY: Step[] = ['repair', 'compare', 'start-over'];
  const FIRST_SHOWN = 2;

  let all = $state(false);
  const folds = $derived(all ? failures.folds : failures.folds.slice(0, FIRST_SHOWN));

  const retry = ({ downloads }: Fold): Promise<void> =>
    send('resume', { targets: { keys: downloads.map(({ key }) => key) } });

  function take(step: Step, { downloads }: Fold): Promise<unknown> {
    return step === 'start-over'
      ? startOver(downloads)
      : Promise.all(downloads.map((download) => STEPS[step].run(download)));
  }
</script>

<div class="folds" role="group" aria-label="Causes">
  {#each folds as fold (fold.cause)}
    {const { lead, text, code, onComputer, form, steps = [], final } = $derived(explain(fold.problem))}
    {const count = $derived(formatCount(fold.downloads.length))}
    {const [cause, ...advice] = $derived(sentencesOf(lead ? `${lead} ${text}` : text))}
    {const short = $derived(!form && (!code || final) && filter.cause !== fold.cause)}
    <div class={['callout', { calm: !fold.blocked, short }]}>
      <p>
        <strong>{counted(fold.downloads.length, 'download')} {fold.blocked ? 'failed' : 'wait'}.</strong>
        {cause} <span hidden={short}>{advice.join(' ')}</span>
        {failedRepairWords(fold.downloads) ?? ''}
      </p>
      <OnComputer text={onComputer}>
        {#if code && !final}<code>{code}</code>{/if}
        <Remedy problem={fold.problem} retry={() => retry(fold)} />
      </OnComputer>
      <div class="buttons">
        {#if !final}<button onclick={() => retry(fold)}>Retry these {count}</button>{/if}
        {#each steps.filter((step) => FOR_MANY.includes(step)) as step (step)}
          <button onclick={() => take(step, fold)}>
            {STEPS[step].label.replace(/^\w+/, `$& these ${count}`)}
          </button>
        {/each}
        {#each appStepsFor(fold.problem) as { label, run } (label)}
          <button onclick={run}>{label}</button>
        {/each}
        <button
          class="link"
          onclick={() => (filter.cause = filter.cause === fold.cause ? undefined : fold.cause)}
        >
          {filter.cause === fold.cause ? 'Show the others too' : 'Show them'}
        </button>
        {#if fold.blocked}
          <button class="link" onclick={() => removeRows(fold.downloads.map(rowOfDownload))}>
            Remove them
          </button>
        {/if}
      </div>
    </div>
  {/each}
  {#if folds.length < failures.folds.length}
    <button class="quiet" onclick={() => (all = true)}>
      Show all {counted(failures.folds.length, 'cause')}
    </button>
  {/if}
</div>

<style>
  .folds {
    display: grid;
    gap: 0.5rem;
    padding: 0.25rem var(--inset) 0;
  }

  .link {
    margin-inline: 0.25rem;
  }
</style>

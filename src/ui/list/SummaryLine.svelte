<!-- @component The whole list in one line, and the buttons that act on all of it. -->
<script lang="ts">
  import Pause from '@lucide/svelte/icons/pause';
  import Play from '@lucide/svelte/icons/play';
  import { send } from '../client/send';
  import ManyRows from '../saving/ManyRows.svelte';
  import { countIn, OUTCOMES } from '../state/counts';
  import { library } from '../state/library.svelte';
  import { targetsOf } from '../state/row';
  import { summary } from '../state/summary.svelte';
  import { paceWords } from '../words/status';
  import { counted, formatCount } from '../../text/units';

  const { counts, progress } = $derived(summary);
  const anyPaused = $derived(library.rows.some(({ state }) => state === 'paused'));
  const pace = $derived(summary.running ? paceWords(progress.bytesLeft ?? 0, progress.pace) : []);
  const outcomes = $derived(
    OUTCOMES.filter((outcome) => countIn(counts, outcome) > 0)
      .map((outcome) => `${formatCount(countIn(counts, outcome))} ${outcome.toLowerCase()}`)
      .join(', '),
  );
</script>

<div class="summary" tabindex="-1">
  <p title={outcomes}><strong>{counted(counts.files, 'file')}{counts.files ? ':' : ''}</strong> {outcomes}</p>
  {#if library.rows.length > 1}
    <span class="pace">{pace.join(', ')}</span>
    {#if summary.working}
      <button
        class="quiet icon"
        aria-label="Pause all"
        title="Pause all"
        onclick={() => send('pause', { targets: 'all' })}
      >
        <Pause />
      </button>
    {/if}
    {#if anyPaused}
      <button
        class="quiet icon"
        aria-label="Resume all"
        title="Resume all"
        onclick={() => send('resume', { targets: targetsOf(library.rows), only: 'paused' })}
      >
        <Play />
      </button>
    {/if}
  {/if}
  <ManyRows />
</div>

<style>
  .summary {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 0.15rem;
    padding: 0.35rem 0.5rem 0.35rem var(--inset);
    outline: none;
    color: var(--muted);
    font-size: 0.875rem;
    font-variant-numeric: tabular-nums;
  }

  p {
    flex: 1 1 0;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  strong {
    color: var(--text);
    font-weight: 600;
  }

  .pace {
    margin-inline: 0.5rem;

    @media (width < 40rem) {
      display: none;
    }
  }
</style>

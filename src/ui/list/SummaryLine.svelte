<!-- @component The whole list in one line, and the buttons that act on all of it. -->
<script lang="ts">
  import Pause from '@lucide/svelte/icons/pause';
  import Play from '@lucide/svelte/icons/play';
  import { send } from '../client/send';
  import ManyRows from '../saving/ManyRows.svelte';
  import { countIn, OUTCOMES, type Category } from '../state/counts';
  import { library } from '../state/library.svelte';
  import { targetsOf } from '../state/row';
  import { summary } from '../state/summary.svelte';
  import { paceWords } from '../words/status';
  import { counted, formatCount } from '../../text/units';

  /** For a line that is too short for every outcome. These add up too. */
  const IN_BRIEF: Record<string, Category[]> = {
    failed: ['Failed'],
    active: ['Waiting', 'Running', 'Queued'],
    paused: ['Paused'],
    done: ['Verified', 'Complete without checksum'],
    unproven: ['Unproven'],
  };
  const IN_FULL = Object.fromEntries(OUTCOMES.map((outcome) => [outcome.toLowerCase(), [outcome]]));

  /** In pixels. The total says that these count files, where the views beside them count rows. */
  const ROOM_FOR_TOTAL = 420;

  let room = $state(0);
  let needed = $state(0);
  const { counts, progress } = $derived(summary);
  const anyPaused = $derived(library.rows.some(({ state }) => state === 'paused'));
  const pace = $derived(summary.running ? paceWords(progress.bytesLeft ?? 0, progress.pace) : []);

  function wordsFor(parts: Record<string, Category[]>, space = ' '): string {
    return Object.entries(parts)
      .flatMap(([word, categories]) => {
        const count = categories.reduce((sum, category) => sum + countIn(counts, category), 0);
        return count > 0 ? `${formatCount(count)}${space}${word}` : [];
      })
      .join(', ');
  }
</script>

<div class="summary" tabindex="-1">
  <p title={wordsFor(IN_FULL)} bind:clientWidth={room}>
    <span class={['full', { unseen: needed > room }]} bind:offsetWidth={needed}>
      <strong>{counted(counts.files, 'file')}{counts.files ? ':' : ''}</strong>
      {wordsFor(IN_FULL)}
    </span>
    {#if needed > room}<span
        aria-hidden="true"
        data-total={room > ROOM_FOR_TOTAL ? `${counted(counts.files, 'file')}: ` : undefined}
      >
        {wordsFor(IN_BRIEF, '\u00a0')}
      </span>{/if}
  </p>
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
    position: relative;
    flex: 1 1 0;
    overflow: hidden;
    line-height: 1.3;
  }

  .full {
    display: inline-block;
    white-space: nowrap;
  }

  /* It is still measured, and read aloud. */
  .unseen {
    position: absolute;
    opacity: 0;
  }

  [data-total]::before {
    content: attr(data-total);
  }

  strong,
  [data-total]::before {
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

<!-- @component The whole queue in one line, and the buttons that act on all of it. -->
<script lang="ts">
  import { send } from '../client/send';
  import { CATEGORY_NAMES, countIn } from '../state/counts';
  import { library } from '../state/library.svelte';
  import { targetsOf } from '../state/row';
  import { storage } from '../state/storage.svelte';
  import { summary } from '../state/summary.svelte';
  import { view } from '../state/view.svelte';
  import { paceWords } from '../words/status';
  import { counted, formatCount, formatSize } from '../../text/units';
  import { removeRows } from './discard';

  const states = $derived(new Set(library.rows.map(({ state }) => state)));
  const { counts, progress } = $derived(summary);
  const pace = $derived(summary.running ? paceWords(progress.bytesLeft ?? 0, progress.pace) : []);
  // A finished file is counted once, under its proof.
  const outcomes = $derived(
    CATEGORY_NAMES.filter((category) => category !== 'Complete' && countIn(counts, category) > 0),
  );
</script>

<div class="summary">
  <p>
    <span class="counts">
      <strong>{counted(counts.files, 'file')}{counts.files ? ':' : ''}</strong>
      {#each outcomes as category, index (category)}
        <span class={{ failed: category === 'Failed' }}>
          {`${formatCount(countIn(counts, category))} ${category.toLowerCase()}`}{index < outcomes.length - 1
            ? ', '
            : ' '}
        </span>
      {/each}
    </span>
    {#each pace as word, index (index)}<span>{`${word} `}</span>{/each}
    {#if storage.usage !== undefined}<span>{formatSize(storage.usage)} in storage</span>{/if}
    {#if storage.persistent === false}
      <button class="link" onclick={() => (view.settingsOpen = true)}>
        may be cleared if the disk runs low
      </button>
    {/if}
  </p>
  {#if library.rows.length > 1}
    <div class="all" tabindex="-1">
      {#if summary.working}
        <button class="quiet" onclick={() => send('pause', { targets: 'all' })}>Pause all</button>
      {/if}
      {#if states.has('paused')}
        <button
          class="quiet"
          onclick={() => send('resume', { targets: targetsOf(library.rows), only: 'paused' })}
        >
          Resume all
        </button>
      {/if}
      {#if counts.states.blocked || counts.states.waiting}
        <button class="quiet" onclick={() => send('resume', { targets: 'all', only: 'failing' })}>
          Retry all
        </button>
      {/if}
      {#if states.has('saved')}<button
          class="quiet"
          onclick={() => removeRows(library.rows.filter(({ state }) => state === 'saved'))}
        >
          Clear saved
        </button>{/if}
    </div>
  {/if}
</div>

<style>
  .summary {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    gap: 0 1rem;
    min-height: 3.25rem;
    padding: 0.5rem 1rem;
  }

  p {
    flex: 1 1 20rem;
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 0.9rem;
    color: var(--muted);
    font-size: 0.8125rem;
    font-variant-numeric: tabular-nums;
  }

  .counts {
    flex-basis: 100%;
    color: var(--text);
    font-size: 0.875rem;
  }

  .failed {
    color: var(--warning);
  }

  strong,
  .failed {
    font-weight: 600;
  }

  .all {
    display: flex;
    flex-wrap: wrap;
    margin-inline: -0.6rem;
  }

  .all button {
    font-size: 0.8125rem;
  }
</style>

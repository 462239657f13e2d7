<!-- @component The whole queue in one line, and the buttons that act on all of it. -->
<script lang="ts">
  import { send } from '../client/send';
  import { library } from '../state/library.svelte';
  import { targetsOf } from '../state/row';
  import { storage } from '../state/storage.svelte';
  import { summary } from '../state/summary.svelte';
  import { view } from '../state/view.svelte';
  import { paceWords } from '../words/status';
  import { counted, formatCount, formatSize } from '../words/units';
  import { removeRows } from './discard';

  const states = $derived(new Set(library.rows.map(({ state }) => state)));
  const pace = $derived(paceWords(summary.bytes.total - summary.bytes.stored, summary.speed));
</script>

<div class="summary">
  <p>
    <strong>
      {summary.working
        ? `${formatCount(summary.working)} of ${formatCount(library.rows.length)} active`
        : counted(library.rows.length, 'download')}
    </strong>
    {#each pace as word, index (index)}<span>{`${word} `}</span>{/each}
    {#if storage.usage !== undefined}<span>{formatSize(storage.usage)} in storage</span>{/if}
    {#if storage.persistent === false}
      <button
        class="link"
        title="The browser may clear this storage when the disk runs low"
        onclick={() => (view.settingsOpen = true)}
      >
        not protected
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
      {#if states.has('blocked') || states.has('waiting')}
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
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 0.9rem;
    color: var(--muted);
    font-size: 0.8125rem;
    font-variant-numeric: tabular-nums;
  }

  strong {
    color: var(--text);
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

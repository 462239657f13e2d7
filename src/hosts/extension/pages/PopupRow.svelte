<script lang="ts">
  import { storedBytes } from '../../../model/download';
  import { send } from '../../../ui/client/send';
  import { library } from '../../../ui/state/library.svelte';
  import { targetsOf, type Row } from '../../../ui/state/row';
  import { progressWords, STATE_LABELS } from '../../../ui/words/status';
  import { openPage } from '../open-page';
  import LeaveButton from './LeaveButton.svelte';

  const { row }: { row: Row } = $props();
  const download = $derived(row.kind === 'download' ? library.downloads.get(row.id) : undefined);
  const { stored = 0, total = 0 } = $derived(
    (download
      ? { stored: storedBytes(download), total: download.total }
      : library.groups.get(row.id)?.tally) ?? {},
  );
  const running = $derived(
    library.live.filter(({ key, groups }) => (download ? key === row.id : groups.includes(row.id))),
  );
  const speed = $derived(running.reduce((sum, live) => sum + live.speed, 0));
  const targets = $derived(targetsOf([row]));
</script>

<li data-state={row.state}>
  <strong title={row.name}>{row.name}</strong>
  {#if row.state === 'blocked'}
    <button onclick={() => openPage()}>Show why</button>
  {:else if row.state === 'paused'}
    <button onclick={() => send('resume', { targets })}>Resume</button>
  {:else if running.some(({ mayNotResume }) => mayNotResume)}
    <!-- Pausing it asks first, and the popup has no room for a question. -->
    <button onclick={() => openPage()}>Show</button>
  {:else}
    <button onclick={() => send('pause', { targets })}>Pause</button>
  {/if}
  <progress aria-label={row.name} value={stored} max={total || Number.MAX_SAFE_INTEGER}></progress>
  <span class="hint">
    {[STATE_LABELS[row.state], ...progressWords(stored, total || undefined, speed)].join(' · ')}
  </span>
  <LeaveButton {row} look="link" />
</li>

<style>
  li {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: center;
    gap: 0.2rem 0.6rem;
  }

  strong {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  progress,
  span {
    grid-column: 1 / -1;
    width: 100%;
  }

  li > :global(.link) {
    justify-self: start;
    font-size: 0.8125rem;
  }

  progress {
    height: 6px;
    overflow: hidden;
    border: 0;
    border-radius: 3px;
    appearance: none;
    background: var(--line);

    &::-webkit-progress-bar {
      background: none;
    }

    &::-webkit-progress-value {
      background: var(--accent);
    }

    &::-moz-progress-bar {
      background: var(--accent);
    }
  }
</style>

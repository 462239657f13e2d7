<script lang="ts">
  import { isFreed, partialSizeOf, type Download } from '../../model/download';
  import type { Live } from '../../model/live';
  import { isFinished } from '../../model/status';
  import { send } from '../client/send';
  import { startOver } from '../list/actions/discard';
  import { STEPS } from '../list/problems/steps';
  import { saveDownload } from '../saving/save';
  import SpeedField from '../settings/SpeedField.svelte';
  import { rowOfDownload } from '../state/row';
  import type { Step } from '../words/problems';
  import { counted, formatDuration, formatMoment, formatSize } from '../../text/units';
  import CopyButton from './CopyButton.svelte';
  import Log from './Log.svelte';
  import ProofFacts from './ProofFacts.svelte';
  import QueuePlace from './QueuePlace.svelte';
  import Sources from './Sources.svelte';
  import SpeedGraph from './SpeedGraph.svelte';

  interface Props {
    download: Download;
    live?: Live;
    /** The row has these buttons already. */
    offered: Step[];
  }

  const { download, live, offered }: Props = $props();
  const { key, sources, sha256, addedAt, finishedAt, elapsedMs } = $derived(download);
  const { state } = $derived(download.status);
  const { speedLimit } = $derived(download.given);
  const freed = $derived(isFreed(download));
  const finished = $derived(isFinished(state));
  const steps = $derived(
    (['start-now', 'replace-link'] as const).filter(
      (step) => !finished && !offered.includes(step) && (step !== 'start-now' || state === 'queued'),
    ),
  );
</script>

<div class="details stack">
  <dl>
    {#if state === 'running'}
      <dt class="tall">Speed</dt>
      <dd><SpeedGraph {key} /></dd>
    {/if}
    {#if download.total !== undefined}
      <dt>Size</dt>
      <dd>{formatSize(download.total)}, or {counted(download.total, 'byte')}</dd>
    {/if}
    <dt>From</dt>
    <dd><Sources {sources} {live} /></dd>
    <dt>Added</dt>
    <dd>{formatMoment(addedAt)}</dd>
    {#if finished && finishedAt}
      <dt>Finished</dt>
      <dd>{formatMoment(finishedAt)}, and took {formatDuration(elapsedMs)}</dd>
    {/if}
    <dt>Proof</dt>
    <dd><ProofFacts {download} /></dd>
    {#if sha256 || (finished && !freed)}
      <dt>SHA-256</dt>
      <dd>
        {#if sha256}
          <code>{sha256}</code>
          <div><CopyButton what="SHA-256" text={sha256} /></div>
        {:else}
          Being worked out…
        {/if}
      </dd>
    {/if}
  </dl>
  <div class="buttons">
    {#if !finished}
      <div class="limit">
        <SpeedField
          label="Speed limit"
          bytesPerSecond={speedLimit}
          onchange={(bytesPerSecond) => send('limitSpeed', { key, bytesPerSecond })}
        />
      </div>
      {#if download.listed}<QueuePlace row={rowOfDownload(download)} />{/if}
    {/if}
    {#each steps as step (step)}
      <button onclick={() => STEPS[step].run(download)}>{STEPS[step].label}</button>
    {/each}
    {#if !finished && partialSizeOf(download) > 0}
      <button onclick={() => saveDownload(download, { to: 'file', partial: true })}>
        Export partial file
      </button>
    {/if}
    {#if !offered.includes('start-over')}<button onclick={() => startOver([download])}>
        Start over
      </button>{/if}
  </div>
  <dl class="wide">
    <dt>Log</dt>
    <dd><Log {key} /></dd>
  </dl>
</div>

<style>
  .details {
    margin-top: 0.5rem;
    font-size: 0.875rem;
  }

  dl {
    display: grid;
    grid-template-columns: 4.25rem minmax(0, 1fr);
    align-items: baseline;
    gap: 0.6rem 0.5rem;
  }

  dt {
    color: var(--muted);
    font-size: 0.8125rem;
    font-weight: 600;
  }

  .tall {
    align-self: start;
  }

  .wide {
    grid-template-columns: minmax(0, 1fr);
    gap: 0.25rem;
  }

  dd {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.4rem;
  }

  .buttons {
    align-items: end;
  }

  .limit {
    display: grid;
    flex-basis: 100%;
    grid-template-columns: 10rem;
  }

  @media (width < 30rem) {
    dl {
      grid-template-columns: minmax(0, 1fr);
      gap: 0.1rem;
    }

    dd {
      margin-bottom: 0.6rem;
    }
  }
</style>

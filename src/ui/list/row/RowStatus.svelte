<!-- @component How a row stands, where it came from and when. A finished row's figures line up in columns. -->
<script lang="ts">
  import ShieldCheck from '@lucide/svelte/icons/shield-check';
  import type { Proof, SourcePage } from '../../../model/download';
  import { isFinished } from '../../../model/status';
  import type { Row } from '../../state/row';
  import { PROOFS, STATE_LABELS, type ShownState } from '../../words/status';
  import { formatDate, formatMoment, formatSize } from '../../../text/units';
  import { filter } from '../finding/filter.svelte';

  interface Props {
    row: Row;
    state: ShownState;
    words: string[];
    size: number;
    proof?: Proof;
    place?: string;
    page?: SourcePage;
  }

  const { row, state, words, size, proof, place, page }: Props = $props();
  const finished = $derived(isFinished(row.state));
  const source = $derived(page?.title || URL.parse(page?.url ?? row.id)?.hostname);
  const isUnderItsDay = $derived(/^(Newest|Oldest)/.test(filter.sort));
  const moment = $derived(formatDate(row.at, isUnderItsDay ? 'time' : 'date'));
</script>

<div class={['status', { finished }]}>
  <p title={place}>
    {#if state === 'saved' && place}
      <span class="place">{`${place} `}</span>
    {:else}
      <strong>{STATE_LABELS[state]}</strong>
    {/if}
    {#if proof === 'unproven'}<span class="unproven" title={PROOFS[proof].text}>
        {PROOFS[proof].label}
      </span>{/if}
    {#each words as word, index (index)}<span>{`${word} `}</span>{/each}
  </p>
  {#if source}<bdi class="source" title={source}>{source}</bdi>{/if}
  {#if finished}
    <span class="proof" title={proof && PROOFS[proof].text}>
      {#if proof === 'verified'}<ShieldCheck size={16} />{/if}
      {#if proof && proof !== 'unproven'}<span class="visually-hidden">{PROOFS[proof].label}</span>{/if}
    </span>
    <data value={size}>{formatSize(size)}</data>
    <time
      class={{ hour: isUnderItsDay }}
      datetime={new Date(row.at).toISOString()}
      title={formatMoment(row.at)}
    >
      {moment}
    </time>
  {/if}
</div>

<style>
  .status {
    display: flex;
    grid-area: status;
    align-items: center;
    gap: 0.6rem;
    min-width: 0;
    color: var(--muted);
    font-size: 0.8125rem;
    font-variant-numeric: tabular-nums;
  }

  p {
    display: flex;
    flex: 1;
    flex-wrap: wrap;
    gap: 0 0.75rem;
    min-width: 0;
    overflow-wrap: anywhere;
  }

  .finished p,
  .source {
    display: block;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .finished p > :not(:last-child) {
    margin-inline-end: 0.4rem;
  }

  strong {
    color: var(--label);
    font-weight: 600;
  }

  .unproven {
    color: var(--warning);
  }

  .source {
    max-width: 28%;
  }

  .proof {
    position: relative;
    display: flex;
    color: var(--accent);
  }

  data,
  time {
    text-align: end;
    white-space: nowrap;
  }

  @media (width >= 40rem) {
    .finished .source {
      width: 27%;
      max-width: none;
    }

    .proof {
      width: 1rem;
    }

    data,
    time {
      flex: none;
      min-width: 4.1rem;
    }
  }

  @media (width < 64rem) {
    .finished .source {
      display: none;
    }
  }

  @media (width < 40rem) {
    .source,
    .hour {
      display: none;
    }

    .status {
      gap: 0.4rem;
    }
  }

  /* Details takes the room, and says what is left out here. */
  @media (72rem <= width < 100rem) {
    :global(body:has([data-panel])) {
      .source {
        display: none;
      }

      p {
        max-height: 1lh;
        overflow: hidden;
      }

      .place {
        display: none;
      }
    }
  }
</style>

<!-- @component One section of a reap's report. Its addresses are drawn only while it is open. -->
<script lang="ts">
  import { percentDecoded } from '../../formats/percent';
  import { formatCount } from '../words/units';
  import type { Section } from './report';
  import { failureOf } from './words';

  const { title, addresses }: Section = $props();
  let open = $state(false);
  let shown = $state(50);
</script>

<details bind:open>
  <summary>{title} <span class="hint">{formatCount(addresses.length)}</span></summary>
  {#if open}
    {#each addresses.slice(0, shown) as { url, from, problem } (url)}
      <div class="address">
        <bdi>{percentDecoded(url)}</bdi>
        {#if problem}<span>{failureOf(problem)}</span>{/if}
        {#if from}<span class="hint">Linked from <bdi>{percentDecoded(from)}</bdi></span>{/if}
      </div>
    {/each}
    {#if addresses.length > shown}<button onclick={() => (shown *= 4)}>Show more</button>{/if}
  {/if}
</details>

<style>
  summary {
    padding: 0.15rem 0;
    cursor: pointer;
  }

  .address {
    display: grid;
    padding: 0.3rem 0;
    padding-inline-start: 1rem;
    overflow-wrap: anywhere;
  }

  span {
    font-size: 0.8125rem;
  }
</style>

<!-- @component One section of a reap's report. Its addresses are drawn only while it is open. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { percentDecoded } from '../../formats/links/percent';
  import { formatCount } from '../../text/units';
  import type { Section } from './report';
  import { failureOf } from './words';

  const PAGES_SHOWN = 20;

  const { title, addresses, children }: Section & { children?: Snippet } = $props();
  let open = $state(false);
  let shown = $state(50);
</script>

<details bind:open>
  <summary>{title} <span class="hint">{formatCount(addresses.length)}</span></summary>
  {#if open}
    {@render children?.()}
    {#each addresses.slice(0, shown) as { url, linkedFrom, problem, movedTo } (url)}
      <div class="address">
        <bdi>{percentDecoded(url)}</bdi>
        {#if problem}<span>{failureOf(problem)}</span>{/if}
        {#if movedTo}<span class="hint">Redirects to <bdi>{percentDecoded(movedTo)}</bdi></span>{/if}
        {#each linkedFrom.slice(0, PAGES_SHOWN) as page (page)}
          <span class="hint">Linked from <bdi>{percentDecoded(page)}</bdi></span>
        {/each}
        {#if linkedFrom.length > PAGES_SHOWN}
          <span class="hint">
            and {formatCount(linkedFrom.length - PAGES_SHOWN)} more, which the CSV file lists
          </span>
        {/if}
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

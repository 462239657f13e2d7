<!-- @component The views at the side of a wide window. A narrow one has them in the toolbar's Show. -->
<script lang="ts">
  import { formatCount } from '../../../text/units';
  import { filter, type Shown } from './filter.svelte';
  import { STAGES, TYPES } from './views';

  const types = $derived(
    Object.entries(TYPES).filter(([name]) => filter.sizes[name] || filter.show === name),
  );
</script>

{#snippet choices(views: [string, typeof STAGES.All][])}
  {#each views as [name, Icon] (name)}
    {const size = $derived(filter.sizes[name])}
    {const current = $derived(filter.show === name && !filter.cause)}
    <button
      class={current ? 'tinted' : 'quiet'}
      aria-current={current}
      onclick={() => (filter.show = name as Shown)}
    >
      <Icon />
      {name}
      {#if size}<span class={{ urgent: name === 'Needs you' }}>{formatCount(size)}</span>{/if}
    </button>
  {/each}
{/snippet}

<nav aria-label="Views">
  {@render choices(Object.entries(STAGES))}
  {#if types.length > 0}<hr />
    {@render choices(types)}{/if}
</nav>

<style>
  nav {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;

    @media (width < 56rem) {
      display: none;
    }
  }

  nav button {
    justify-content: start;
    gap: 0.5rem;
    padding: 0 0.6rem;
  }

  span {
    margin-inline-start: auto;
    font-size: 0.8125rem;
    font-variant-numeric: tabular-nums;
  }

  .urgent {
    margin-inline-end: -0.3rem;
    padding: 0 0.45rem;
    border-radius: 1rem;
    background: var(--warning);
    color: var(--card);
    font-weight: 600;
  }

  hr {
    margin: 0.5rem 0.6rem;
    border: 0;
    border-top: 1px solid var(--line);
  }
</style>

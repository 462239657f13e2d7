<script lang="ts">
  import { library } from '../../../ui/state/library.svelte';
  import FileButtons from './FileButtons.svelte';

  const MOST_FILES = 3;

  const recent = $derived(
    library.rows
      .filter(({ state }) => state === 'saved')
      .sort((a, b) => b.at - a.at)
      .slice(0, MOST_FILES),
  );
</script>

{#if recent.length > 0}
  <ul class="stack" aria-label="Recent files">
    {#each recent as row (row.key)}
      <li><bdi title={row.name}>{row.name}</bdi><FileButtons {row} /></li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    margin: 0;
    gap: 0;
    padding: 0.4rem 0 0;
    border-top: 1px solid var(--line);
  }

  li {
    display: flex;
    align-items: center;
    gap: 0.15rem;
  }

  bdi {
    flex: 1;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>

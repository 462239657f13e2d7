<!-- @component A remedy. One that needs a computer comes with its `text`, and is folded away on a phone. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { text, children }: { text?: string; children: Snippet } = $props();
</script>

{#if text}
  <details open={!matchMedia('(pointer: coarse), (width < 30rem)').matches}>
    <summary>Full support, on a computer</summary>
    <div class="stack">
      <p>{text}</p>
      {@render children()}
    </div>
  </details>
{:else}
  {@render children()}
{/if}

<style>
  summary {
    cursor: pointer;
  }

  .stack {
    margin-top: 0.5rem;
  }
</style>

<!-- @component A problem's sentence, with whatever is to be copied. Its buttons are the children. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Problem } from '../../model/problem';
  import { explain } from '../words/problems';

  const { problem, calm, children }: { problem: Problem; calm?: boolean; children?: Snippet } = $props();
  const { text, code } = $derived(explain(problem));
</script>

<div class={['callout', { calm }]}>
  <p>{text}</p>
  {#if code}<code>{code}</code>{/if}
  {#if children}<div class="buttons">{@render children()}</div>{/if}
</div>

<style>
  code {
    white-space: pre-wrap;
  }

  .buttons:not(:has(> :global(*))) {
    display: none;
  }
</style>

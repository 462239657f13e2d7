<!-- @component A problem's sentence, with whatever is to be copied. Its buttons are the children. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Problem } from '../../model/problem';
  import Remedy from '../hosts/Remedy.svelte';
  import { explain } from '../words/problems';

  interface Props {
    problem: Problem;
    calm?: boolean;
    /** With this, a problem that has a form shows it. */
    retry?(): Promise<unknown>;
    children?: Snippet;
  }

  const { problem, calm, retry, children }: Props = $props();
  const { text, code } = $derived(explain(problem));
</script>

<div class={['callout', { calm }]}>
  <p>{text}</p>
  {#if code}<code>{code}</code>{/if}
  {#if retry}<Remedy {problem} {retry} />{/if}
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

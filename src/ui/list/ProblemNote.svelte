<!-- @component A problem's sentence, with whatever is to be copied. The children, if any, are its buttons. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Problem } from '../../model/problem';
  import Remedy from '../hosts/Remedy.svelte';
  import { appStepsFor } from '../shell/app-steps';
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
  <div class="buttons">
    {#if children}
      {@render children()}
    {:else}
      {#each appStepsFor(problem) as { label, run } (label)}<button type="button" onclick={run}>
          {label}
        </button>{/each}
    {/if}
  </div>
</div>

<style>
  code {
    white-space: pre-wrap;
  }

  .buttons:not(:has(> :global(*))) {
    display: none;
  }
</style>

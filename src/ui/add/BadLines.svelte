<!-- @component Each problem of the last addition. The first few come with their remedies. -->
<script lang="ts">
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import { explain } from '../words/problems';
  import { counted } from '../../text/units';
  import { adding } from './adding';
  import { draft } from './draft.svelte';

  const WITH_REMEDIES = 3;

  const rest = $derived(draft.problems.slice(WITH_REMEDIES));
</script>

{#snippet line(text?: string, problem?: object)}
  <!-- A sentence that has the line's text quotes it already. -->
  {#if text && problem && !('text' in problem)}<code>{text.slice(0, 300)}</code>{/if}
{/snippet}

<div class="stack" role="alert">
  {#each draft.problems.slice(0, WITH_REMEDIES) as { text, problem }, index (index)}
    <div>
      {@render line(text, problem)}
      <ProblemNote {problem} retry={() => adding(({ addDraft }) => addDraft(draft.links))} />
    </div>
  {/each}
  {#if rest.length > 0}
    <!-- A box that scrolls must be reachable by keyboard. -->
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="callout rest" role="group" aria-label={counted(rest.length, 'more bad line')} tabindex="0">
      {#each rest as { text, problem }, index (index)}
        <p>{@render line(text, problem)}{explain(problem).text}</p>
      {/each}
    </div>
  {/if}
</div>

<style>
  code {
    display: block;
    contain: inline-size;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .rest {
    max-height: 12rem;
    overflow: auto;
  }
</style>

<!-- @component A form that shows why its `save` threw. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { ProblemError } from '../../model/problem';
  import { sentenceOf } from '../words/problems';

  interface Props {
    /** Of the submit button. */
    label: string;
    save(): Promise<unknown>;
    cancel?(): void;
    children: Snippet;
  }

  const { label, save, cancel, children }: Props = $props();
  let outcome = $state<{ error?: string }>();

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    // It may stand inside the Links form.
    event.stopPropagation();
    try {
      await save();
      outcome = {};
    } catch (error) {
      outcome = {
        error: error instanceof ProblemError ? sentenceOf(error.problem) : (error as Error).message,
      };
    }
  }
</script>

<form class="stack" onsubmit={submit} oninput={() => (outcome = undefined)}>
  <div class="fields">{@render children()}</div>
  {#if outcome?.error}<p class="error" role="alert">{outcome.error}</p>{/if}
  <div class="buttons">
    <button class="primary">{label}</button>
    {#if cancel}<button type="button" class="quiet" onclick={cancel}>Cancel</button>{/if}
    <span class="hint" role="status">{outcome && !outcome.error ? 'Saved.' : ''}</span>
  </div>
</form>

<style>
  .fields {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(12rem, 100%), 1fr));
    gap: 0.75rem;
  }

  .fields > :global(.wide) {
    grid-column: 1 / -1;
  }

  .error {
    color: var(--danger);
  }
</style>

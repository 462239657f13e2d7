<!-- @component A form that shows why its `save` threw. In Settings, it is also saved when the user leaves it. -->
<script lang="ts">
  import { tick, type Snippet } from 'svelte';
  import { ProblemError } from '../../model/problem';
  import { settingsForms } from '../settings/open-forms';
  import { sentenceOf } from '../words/problems';

  interface Props {
    /** Of the submit button. */
    label: string;
    save(): Promise<unknown>;
    cancel?(): void;
    children: Snippet;
  }

  const { label, save, cancel, children }: Props = $props();
  let outcome = $state<{ error?: string; onLeaving?: boolean }>();
  let isEdited = false;

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    // It may stand inside the Links form.
    event.stopPropagation();
    await trySaving();
  }

  async function trySaving(onLeaving = false): Promise<void> {
    try {
      await save();
      outcome = {};
    } catch (error) {
      outcome = {
        onLeaving,
        error: error instanceof ProblemError ? sentenceOf(error.problem) : (error as Error).message,
      };
    }
  }

  function saveOnLeaving(form: HTMLFormElement): (() => void) | undefined {
    if (!form.closest('dialog')) return undefined;
    return settingsForms.add({
      isUnsaved: () => isEdited && !outcome,
      async save() {
        await trySaving(true);
        if (!outcome?.error) return true;
        form.closest('details')?.setAttribute('open', '');
        void tick().then(() => form.scrollIntoView({ block: 'nearest' }));
        return false;
      },
    });
  }

  function edit(): void {
    isEdited = true;
    outcome = undefined;
  }
</script>

<form class="stack" onsubmit={submit} oninput={edit} {@attach saveOnLeaving}>
  <div class="fields">{@render children()}</div>
  {#if outcome?.error}<p class="error" role="alert">
      {outcome.error}{outcome.onLeaving ? ' This is not saved: correct it, or leave again to drop it.' : ''}
    </p>{/if}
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

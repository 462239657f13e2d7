<!-- @component Asks what a table's columns hold, where that is in doubt. -->
<script lang="ts">
  import { ROLES, type Role } from '../../formats/lists/tables/manifest-columns';
  import { adding } from './adding';
  import { draft, type OpenQuestion } from './draft.svelte';

  const { question }: { question: OpenQuestion } = $props();

  function answer(event: MouseEvent & { currentTarget: HTMLElement }): Promise<void> {
    const choices = event.currentTarget.closest('.callout')?.querySelectorAll('select') ?? [];
    const roles = new Map(Array.from(choices, ({ name, value }) => [name, value as Role]));
    const { retry } = question;
    close();
    return adding(() => retry(roles));
  }

  function close(): void {
    draft.questions = draft.questions.filter((other) => other !== question);
  }
</script>

<div class="callout calm" role="group" aria-label="Columns">
  <p role="alert">{question.doubt} Say what each column holds. Nothing of this table has started.</p>
  <div class="columns">
    {#each question.columns as { title, role, samples } (title)}
      <label class="field">
        <bdi>{title}</bdi>
        <select name={title} value={role}>
          {#each ROLES as option (option)}<option>{option}</option>{/each}
        </select>
        <code class="hint" aria-hidden="true">{samples[0]?.slice(0, 200)}</code>
      </label>
    {/each}
  </div>
  <div class="buttons">
    <button type="button" onclick={answer}>Use these columns</button>
    <button type="button" class="quiet" onclick={close}>Cancel</button>
  </div>
</div>

<style>
  .columns {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(12rem, 100%), 1fr));
    gap: 0.75rem;
  }

  .field {
    grid-template-columns: minmax(0, 1fr);
  }

  bdi,
  code {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
</style>

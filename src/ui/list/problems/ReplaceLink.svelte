<script lang="ts">
  import type { FileSpec } from '../../../model/download';
  import { problemOf, type Problem } from '../../../model/problem';
  import { oneLinkIn } from '../../add/read-links';
  import { send } from '../../client/send';
  import { view } from '../../state/view.svelte';
  import ProblemNote from './ProblemNote.svelte';

  const { key, group, use }: { key: string; group?: string; use?(link: FileSpec): Promise<void> } = $props();
  let text = $state('');
  let checking = $state(false);
  let refusal = $state.raw<Problem>();

  async function replace(event?: SubmitEvent, compare = false): Promise<void> {
    event?.preventDefault();
    refusal = undefined;
    checking = true;
    try {
      const link = await oneLinkIn(text);
      await (use ? use(link) : send('replaceLink', { key, group, link, compare }));
      view.replacing = undefined;
    } catch (error) {
      refusal = problemOf(error);
    } finally {
      checking = false;
    }
  }
</script>

<form class="stack" onsubmit={replace}>
  <div class="buttons">
    <label class="field">
      New link
      <input
        bind:value={text}
        required
        autocomplete="off"
        spellcheck="false"
        {@attach (box) => box.focus()}
      />
    </label>
    <button class="primary" disabled={checking}>Continue</button>
    <button type="button" class="quiet" onclick={() => (view.replacing = undefined)}>Cancel</button>
  </div>
  {#if checking}<p class="hint" role="status">Checking the link against what is stored…</p>{/if}
</form>
{#if !use && refusal?.kind === 'other-file' && ['date', 'tag'].includes(refusal.evidence)}
  <div class="callout" role="alert">
    <p>
      That may be a different file: its {refusal.evidence === 'date' ? 'date' : 'version tag'} differs. Nothing
      was changed. Compare reads it from this link, keeps what matches and replaces what does not.
    </p>
    <div class="buttons"><button onclick={() => replace(undefined, true)}>Compare</button></div>
  </div>
{:else if refusal}<div role="alert"><ProblemNote problem={refusal} retry={() => replace()} /></div>{/if}

<style>
  .buttons {
    align-items: end;
  }

  .field {
    flex: 1 1 16rem;
  }
</style>

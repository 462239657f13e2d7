<script lang="ts">
  import type { FileSpec } from '../../model/download';
  import { problemOf, type Problem } from '../../model/problem';
  import { oneLinkIn } from '../add/read-links';
  import { send } from '../client/send';
  import { view } from '../state/view.svelte';
  import ProblemNote from './ProblemNote.svelte';

  const {
    url,
    use = (link) => send('replaceLink', { url, link }),
  }: { url: string; use?(link: FileSpec): Promise<void> } = $props();
  let text = $state('');
  let checking = $state(false);
  let refusal = $state.raw<Problem>();

  async function replace(event?: SubmitEvent): Promise<void> {
    event?.preventDefault();
    refusal = undefined;
    checking = true;
    try {
      await use(await oneLinkIn(text));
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
{#if refusal}<div role="alert"><ProblemNote problem={refusal} retry={() => replace()} /></div>{/if}

<style>
  .buttons {
    align-items: end;
  }

  .field {
    flex: 1 1 16rem;
  }
</style>

<!-- @component What came of the last addition: problems, notes, and offers to renew a link. -->
<script lang="ts">
  import { send } from '../client/send';
  import ProblemNote from '../list/ProblemNote.svelte';
  import { library } from '../state/library.svelte';
  import { counted } from '../words/units';
  import { adding } from './adding';
  import { draft, type Resigned } from './draft.svelte';

  const MOST_SHOWN = 3;

  const offers = $derived(draft.resigned);
  const subject = $derived(
    offers.length > 1
      ? counted(offers.length, 'unfinished download')
      : (library.downloads.get(offers[0]?.url ?? '')?.name ?? 'an unfinished download'),
  );

  /** An offer stays until it has been carried out, so that a refused link can still be added by itself. */
  function settle(act: (offer: Resigned) => Promise<unknown>): Promise<void> {
    return adding(async () => {
      for (const offer of offers) {
        await act(offer);
        draft.resigned = draft.resigned.filter((other) => other !== offer);
      }
    });
  }
</script>

{#if draft.problems.length > 0}
  <div class="stack" role="alert">
    {#each draft.problems.slice(0, MOST_SHOWN) as problem, index (index)}
      <ProblemNote {problem} retry={() => adding(({ addDraft }) => addDraft())} />
    {/each}
    {#if draft.problems.length > MOST_SHOWN}
      <p class="hint">
        {counted(draft.problems.length - MOST_SHOWN, 'more line')} in the box could not be used.
      </p>
    {/if}
  </div>
{/if}
{#if draft.notes.length > 0}<p class="callout calm" role="status">{draft.notes.join(' ')}</p>{/if}
{#if offers.length > 0}
  <div class="callout calm" role="alert">
    <p>This looks like a fresh link for {subject}. With it, the download goes on from what is stored.</p>
    <div class="buttons">
      <button
        type="button"
        onclick={() => settle(({ url, file }) => send('replaceLink', { url, link: file }))}
      >
        Use as new link
      </button>
      <button
        type="button"
        onclick={() => settle(({ file }) => send('add', { files: [file], separately: true }))}
      >
        Add separately
      </button>
      <button type="button" class="quiet" onclick={() => (draft.resigned = [])}>Cancel</button>
    </div>
  </div>
{/if}

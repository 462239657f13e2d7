<!-- @component What came of the last addition: problems, notes, and offers to renew a link. -->
<script lang="ts">
  import type { Resigned } from '../../app/interface/adding';
  import { send } from '../client/send';
  import { startOver } from '../list/actions/discard';
  import { library } from '../state/library.svelte';
  import { counted, nameOrCount } from '../../text/units';
  import { adding } from './adding';
  import BadLines from './BadLines.svelte';
  import { draft } from './draft.svelte';

  const saved = $derived(
    draft.givenAgain
      .flatMap((key) => library.downloads.get(key) ?? [])
      .filter(({ status }) => status.state === 'saved'),
  );
  const offers = $derived(draft.resigned);
  const subject = $derived(
    offers.length > 1
      ? counted(offers.length, 'unfinished download')
      : (library.downloads.get(offers[0]?.key ?? '')?.name ?? 'an unfinished download'),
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

{#if draft.notes.length > 0}<p class="hint" role="status">{draft.notes.join(' ')}</p>{/if}
{#if draft.problems.length > 0}<BadLines />{/if}
{#each draft.questions as question (question)}
  {#await import('./ColumnQuestion.svelte') then { default: ColumnQuestion }}<ColumnQuestion
      {question}
    />{/await}
{/each}
{#if saved.length > 0}
  <div class="callout calm" role="status">
    <p>You have saved {nameOrCount(saved)} before.</p>
    <div class="buttons"><button type="button" onclick={() => startOver(saved)}>Fetch again</button></div>
  </div>
{/if}
{#if offers.length > 0}
  <div class="callout calm" role="alert">
    <p>This looks like a fresh link for {subject}. With it, the download goes on from what is stored.</p>
    <div class="buttons">
      <button
        type="button"
        onclick={() => settle(({ key, file }) => send('replaceLink', { key, link: file }))}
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

<style>
  .hint {
    padding-inline: 0.6rem;
    overflow-wrap: anywhere;
  }
</style>

<!-- @component Lets the user pick from a collection, and starts what is picked. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import type { Offer, Review } from '../../app/interface/collections';
  import { query, send } from '../client/send';
  import type { ListedFile } from '../../model/jobs/listing';
  import { problemOf, type Problem } from '../../model/problem';
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import Modal from '../shell/Modal.svelte';
  import { counted } from '../../text/units';
  import { courses } from '../video/course.svelte';
  import ChangeNote from './ChangeNote.svelte';
  import DiskNote from './DiskNote.svelte';
  import FileChoice from './FileChoice.svelte';
  import LeftOut from './LeftOut.svelte';
  import { picking } from './picking.svelte';

  const { offer }: { offer: Offer } = $props();
  const { collection, fromRow } = $derived(offer);
  const closing = new AbortController();
  const { signal } = closing;
  let starting = $state(false);
  let refusal = $state.raw<Problem>();

  let review = $state.raw<Review>();
  let asking = $state(true);

  const files = $derived(review?.collection.files);
  const leftOut = $derived(review?.collection.leftOut ?? []);

  onMount(async () => {
    try {
      review = await query('review', { collection, signal });
      review = await query('fullReview', { review, signal });
    } catch (error) {
      refusal = problemOf(error);
    }
    asking = false;
  });

  function close(): void {
    closing.abort();
    picking.close(offer);
  }

  function findCourse(): void {
    courses.asked = { link: collection.link ?? { url: collection.id }, fromRow };
    close();
  }

  async function start(picked: ListedFile[]): Promise<void> {
    starting = true;
    try {
      if (collection.loose) await (await import('../add/add-links')).addPicked(picked, fromRow);
      else starting = await send('pick', { review: review!, picked, fromRow, signal });
      if (starting && !signal.aborted) close();
    } catch (error) {
      refusal = problemOf(error);
      starting = false;
    }
  }
</script>

<Modal title={collection.name} onclose={close}>
  {#if review?.earlier.files.length}<ChangeNote changes={review.changes} {asking} />{/if}
  {#if files}
    <FileChoice {files} example="*.safetensors *.json !onnx/*">
      {#snippet children(picked)}
        <LeftOut files={leftOut} />
        {#if picked.length > 0 && !collection.loose}<DiskNote {collection} files={picked} />{/if}
        {#if refusal}<div role="alert"><ProblemNote problem={refusal} /></div>{/if}
        <div class="buttons pinned">
          <button class="primary" disabled={starting || picked.length === 0} onclick={() => start(picked)}>
            Download {counted(picked.length, 'file')}
          </button>
          <button class="quiet" onclick={close}>Cancel</button>
          {#if collection.loose}<button class="quiet" onclick={findCourse}>
              Videos from the linked pages
            </button>{/if}
          <span class="hint" role="status">{starting ? 'Checking what is there already…' : ''}</span>
        </div>
      {/snippet}
    </FileChoice>
  {:else if refusal}
    <div role="alert"><ProblemNote problem={refusal} /></div>
  {:else}
    <p class="hint">Checking what is there already…</p>
  {/if}
</Modal>

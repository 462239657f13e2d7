<!-- @component Lets the user pick from a collection, and starts what is picked. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import type { Collection, ListedFile } from '../../model/jobs/listing';
  import { problemOf, type Problem } from '../../model/problem';
  import { withGivenChecksum } from '../add/checksums';
  import ProblemNote from '../list/ProblemNote.svelte';
  import Modal from '../shell/Modal.svelte';
  import { counted, formatCount } from '../../text/units';
  import ChangeNote from './ChangeNote.svelte';
  import DiskNote from './DiskNote.svelte';
  import FileChoice from './FileChoice.svelte';
  import { addLoose } from './add-loose';
  import { picking } from './picking.svelte';
  import { reviewOf, settledChanges, type Review } from './review';
  import { startGroup } from './start-group';

  const LEFT_OUT_SHOWN = 3;

  const { collection }: { collection: Collection } = $props();
  const closing = new AbortController();
  let starting = $state(false);
  let refusal = $state.raw<Problem>();

  let review = $state.raw<Review>();
  let asking = $state(true);

  const files = $derived(review?.collection.files);
  const leftOut = $derived(review?.collection.leftOut ?? []);

  onMount(async () => {
    try {
      const first = (review = await reviewOf(collection, closing.signal));
      review = { ...first, changes: await settledChanges(first, closing.signal) };
    } catch (error) {
      refusal = problemOf(error);
    }
    asking = false;
  });

  function close(): void {
    closing.abort();
    picking.close(collection);
  }

  async function start(picked: ListedFile[]): Promise<void> {
    starting = true;
    const row = picking.rowOf(collection);
    try {
      if (collection.loose) await addLoose(picked, row?.given);
      else starting = await startGroup(review!, withGivenChecksum(picked, row?.given), closing.signal);
      if (!starting) return;
      if (!closing.signal.aborted) await row?.onStart();
      if (!closing.signal.aborted) close();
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
        {#if leftOut.length > 0}
          <p class="hint">
            {formatCount(leftOut.length)} left out:
            {leftOut
              .slice(0, LEFT_OUT_SHOWN)
              .map(({ path, reason }) => `${path} (${reason})`)
              .join(', ')}{leftOut.length > LEFT_OUT_SHOWN ? ', …' : '.'}
          </p>
        {/if}
        {#if picked.length > 0 && !collection.loose}<DiskNote {collection} files={picked} />{/if}
        {#if refusal}<div role="alert"><ProblemNote problem={refusal} /></div>{/if}
        <div class="buttons">
          <button class="primary" disabled={starting || picked.length === 0} onclick={() => start(picked)}>
            Download {counted(picked.length, 'file')}
          </button>
          <button class="quiet" onclick={close}>Cancel</button>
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

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>

<!-- @component Lets the user pick from a collection, and starts what is picked. -->
<script lang="ts">
  import type { Collection, ListedFile } from '../../model/listing';
  import { problemOf, type Problem } from '../../model/problem';
  import ProblemNote from '../list/ProblemNote.svelte';
  import Modal from '../shell/Modal.svelte';
  import { counted, formatCount } from '../words/units';
  import ChangeNote from './ChangeNote.svelte';
  import DiskNote from './DiskNote.svelte';
  import FileChoice from './FileChoice.svelte';
  import { addLoose } from './add-loose';
  import { picking } from './picking.svelte';
  import { startGroup } from './start-group';

  const LEFT_OUT_SHOWN = 3;

  const { collection }: { collection: Collection } = $props();
  const closing = new AbortController();
  let starting = $state(false);
  let refusal = $state.raw<Problem>();

  const leftOut = $derived(collection.leftOut ?? []);

  function close(): void {
    closing.abort();
    picking.close(collection);
  }

  async function start(picked: ListedFile[]): Promise<void> {
    starting = true;
    const row = picking.rowOf(collection);
    try {
      await (collection.loose
        ? addLoose(picked, row?.given)
        : startGroup(collection, picked, closing.signal));
      if (!closing.signal.aborted) await row?.onStart();
      if (!closing.signal.aborted) close();
    } catch (error) {
      refusal = problemOf(error);
      starting = false;
    }
  }
</script>

<Modal title={collection.name} onclose={close}>
  {#if !collection.loose}<ChangeNote {collection} />{/if}
  <FileChoice files={collection.files} example="*.safetensors *.json !onnx/*">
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
</Modal>

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>

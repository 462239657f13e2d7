<!-- @component Lets the user pick from a collection, and starts it as one group. -->
<script lang="ts">
  import type { Collection, ListedFile } from '../../model/listing';
  import { problemOf, type Problem } from '../../model/problem';
  import ProblemNote from '../list/ProblemNote.svelte';
  import Modal from '../shell/Modal.svelte';
  import { counted, formatCount, formatSize } from '../words/units';
  import DiskNote from './DiskNote.svelte';
  import { fileFilter } from './file-filter';
  import { byPath } from './file-tree';
  import FileTree from './FileTree.svelte';
  import { picking } from './picking.svelte';
  import { startGroup } from './start-group';

  const LEFT_OUT_SHOWN = 3;

  const { collection }: { collection: Collection } = $props();
  const closing = new AbortController();
  let filter = $state('');
  let unticked: ReadonlySet<ListedFile> = $state.raw(new Set());
  let starting = $state(false);
  let refusal = $state.raw<Problem>();

  const all = $derived(byPath(collection.files));
  const fits = $derived(fileFilter(filter));
  const shown = $derived(all.filter(({ path }) => fits(path)));
  const picked = $derived(shown.filter((file) => !unticked.has(file)));
  const leftOut = $derived(collection.leftOut ?? []);

  function tick(files: ListedFile[], ticked: boolean): void {
    const changed = new Set(files);
    unticked = new Set(all.filter((file) => (changed.has(file) ? !ticked : unticked.has(file))));
  }

  function close(): void {
    closing.abort();
    picking.close(collection);
  }

  async function start(): Promise<void> {
    starting = true;
    try {
      await startGroup(collection, picked, closing.signal);
      if (!closing.signal.aborted) close();
    } catch (error) {
      refusal = problemOf(error);
      starting = false;
    }
  }
</script>

<Modal title={collection.name} onclose={close}>
  <label class="field">
    Filter
    <input
      bind:value={filter}
      placeholder="*.safetensors *.json !onnx/*"
      autocapitalize="off"
      spellcheck="false"
    />
  </label>
  <label class="choice">
    <input
      type="checkbox"
      aria-label="All files shown"
      checked={picked.length > 0 && picked.length === shown.length}
      indeterminate={picked.length > 0 && picked.length < shown.length}
      onchange={({ currentTarget }) => tick(shown, currentTarget.checked)}
    />
    <span role="status">
      {formatCount(picked.length)} of {counted(all.length, 'file')},
      {formatSize(picked.reduce((sum, { size = 0 }) => sum + size, 0))}
    </span>
  </label>
  {#if shown.length > 0}
    <FileTree files={shown} {unticked} ontick={tick} />
  {:else}
    <p class="hint">No file fits the filter.</p>
  {/if}
  {#if leftOut.length > 0}
    <p class="hint">
      {formatCount(leftOut.length)} left out:
      {leftOut
        .slice(0, LEFT_OUT_SHOWN)
        .map(({ path, reason }) => `${path} (${reason})`)
        .join(', ')}{leftOut.length > LEFT_OUT_SHOWN ? ', …' : '.'}
    </p>
  {/if}
  {#if picked.length > 0}<DiskNote {collection} files={picked} />{/if}
  {#if refusal}<div role="alert"><ProblemNote problem={refusal} /></div>{/if}
  <div class="buttons">
    <button class="primary" disabled={starting || picked.length === 0} onclick={start}>
      Download {counted(picked.length, 'file')}
    </button>
    <button class="quiet" onclick={close}>Cancel</button>
    <span class="hint" role="status">{starting ? 'Checking what is there already…' : ''}</span>
  </div>
</Modal>

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>

<!-- @component A filter and a tree to pick files with. What is picked goes to its children. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ListedFile } from '../../model/jobs/listing';
  import { counted, formatCount, formatSize } from '../../text/units';
  import { fileFilter } from '../../formats/files/file-filter';
  import { byPath } from './file-tree';
  import FileTree from './FileTree.svelte';
  import { weightsIn } from '../../model/jobs/weights';

  interface Props {
    files: readonly ListedFile[];
    /** Of a filter. */
    example: string;
    children: Snippet<[picked: ListedFile[]]>;
  }

  const { files, example, children }: Props = $props();
  let filter = $state('');
  /** Until the user first ticks something, the filter picks. After that it only hides. */
  let ticked = $state.raw<ReadonlySet<ListedFile>>();

  const all = $derived(files[0]?.heading ? files : byPath(files));
  const fits = $derived(fileFilter(filter));
  const shown = $derived(all.filter(({ path }) => fits(path)));
  const chosen = $derived(ticked ?? new Set(filter ? shown : all.filter(({ unlikely }) => !unlikely)));
  const picked = $derived(all.filter((file) => chosen.has(file)));
  const pickedShown = $derived(shown.filter((file) => chosen.has(file)));
  const size = $derived(picked.reduce((sum, { size = 0 }) => sum + size, 0));
  const weights = $derived(weightsIn(all));
  const pickedWeights = $derived(weights.filter(({ files }) => files.some((file) => chosen.has(file))));

  function tick(some: ListedFile[], on: boolean): void {
    const changed = new Set(some);
    ticked = new Set(all.filter((file) => (changed.has(file) ? on : chosen.has(file))));
  }

  function keepOnly(kept: ListedFile[]): void {
    tick(
      weights.flatMap(({ files }) => files),
      false,
    );
    tick(kept, true);
  }
</script>

{#if weights.length > 0}
  <fieldset>
    <legend>The weights come in {weights.length} forms. One is usually enough.</legend>
    {#each weights as choice (choice.label)}
      <label class="choice">
        <input
          type="radio"
          name="weights"
          checked={pickedWeights.length === 1 && pickedWeights[0] === choice}
          onchange={() => keepOnly(choice.files)}
        />
        {choice.label}
        <span class="hint">{choice.size > 0 ? formatSize(choice.size) : ''}</span>
      </label>
    {/each}
  </fieldset>
{/if}
<label class="field">
  Filter
  <input bind:value={filter} placeholder={example} autocapitalize="off" spellcheck="false" />
</label>
<label class="choice">
  <input
    type="checkbox"
    aria-label="All files shown"
    checked={shown.length > 0 && pickedShown.length === shown.length}
    indeterminate={pickedShown.length > 0 && pickedShown.length < shown.length}
    onchange={({ currentTarget }) => tick(shown, currentTarget.checked)}
  />
  <span role="status">
    {formatCount(picked.length)} of {counted(all.length, 'file')}{size > 0 ? `, ${formatSize(size)}` : ''}
  </span>
</label>
{#if picked.length > pickedShown.length}
  <p class="hint">
    The filter hides {formatCount(picked.length - pickedShown.length)} of them.
    <button class="link" onclick={() => (ticked = new Set(pickedShown))}>Untick those</button>
  </p>
{:else if !ticked && shown.length > 0 && shown.length < all.length}
  <p class="hint">
    <button class="link" onclick={() => (ticked = chosen)}>Keep these ticked</button> to add more with another filter.
  </p>
{/if}
{#if shown.length > 0}
  <FileTree files={shown} ticked={chosen} ontick={tick} />
{:else}
  <p class="hint">No file fits the filter.</p>
{/if}
{@render children(picked)}

<style>
  fieldset {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(14rem, 100%), 1fr));
    margin: 0;
    padding: 0;
    border: 0;
  }

  legend {
    padding: 0 0 0.25rem;
    font-size: 0.875rem;
  }
</style>

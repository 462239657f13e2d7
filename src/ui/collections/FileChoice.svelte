<!-- @component A filter and a tree to pick files with. What is picked goes to its children. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ListedFile } from '../../model/listing';
  import { counted, formatCount, formatSize } from '../words/units';
  import { fileFilter } from './file-filter';
  import { byPath } from './file-tree';
  import FileTree from './FileTree.svelte';

  interface Props {
    files: readonly ListedFile[];
    /** Of a filter. */
    example: string;
    children: Snippet<[picked: ListedFile[]]>;
  }

  const { files, example, children }: Props = $props();
  let filter = $state('');
  let unticked: ReadonlySet<ListedFile> = $state.raw(new Set());

  const all = $derived(byPath(files));
  const fits = $derived(fileFilter(filter));
  const shown = $derived(all.filter(({ path }) => fits(path)));
  const picked = $derived(shown.filter((file) => !unticked.has(file)));
  const size = $derived(picked.reduce((sum, { size = 0 }) => sum + size, 0));

  function tick(some: ListedFile[], ticked: boolean): void {
    const changed = new Set(some);
    unticked = new Set(all.filter((file) => (changed.has(file) ? !ticked : unticked.has(file))));
  }
</script>

<label class="field">
  Filter
  <input bind:value={filter} placeholder={example} autocapitalize="off" spellcheck="false" />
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
    {formatCount(picked.length)} of {counted(all.length, 'file')}{size > 0 ? `, ${formatSize(size)}` : ''}
  </span>
</label>
{#if shown.length > 0}
  <FileTree files={shown} {unticked} ontick={tick} />
{:else}
  <p class="hint">No file fits the filter.</p>
{/if}
{@render children(picked)}

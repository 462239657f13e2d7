<!-- @component Files and their folders, with checkboxes where they can be ticked. Draws only the rows that are in sight. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { SvelteSet } from 'svelte/reactivity';
  import { VList } from 'virtua/svelte';
  import type { ListedFile } from '../../model/jobs/listing';
  import { differencesOf } from '../state/namesakes';
  import { toggle } from '../state/view.svelte';
  import { formatSize } from '../../text/units';
  import { treeOf, unfolded, type TreeRow } from './file-tree';

  const ROW_PX = 36;

  interface Props {
    /** In the order of `byPath`. */
    files: ListedFile[];
    ticked?: ReadonlySet<ListedFile>;
    ontick?(files: ListedFile[], ticked: boolean): void;
  }

  const { files, ticked, ontick }: Props = $props();
  const id = $props.id();
  const folded = new SvelteSet<string>();
  const tree = $derived(treeOf(files));
  const rows = $derived(unfolded(tree, folded));

  const differences = $derived(
    differencesOf(files.map(({ url, path }) => ({ key: url, id: url, name: path }))),
  );

  /** A link's own words, and what tells it from others of its name. */
  const aboutOf = ({ label, url }: ListedFile): string =>
    [label, differences.get(url)].filter(Boolean).join(' · ');
  const filesIn = ({ start, end }: TreeRow): ListedFile[] => files.slice(start, end);
</script>

<div class="tree" role="group" aria-label="Files" style:height="min({rows.length * ROW_PX + 2}px, 46dvh)">
  <VList data={rows} itemSize={ROW_PX} getKey={({ start, depth }) => `${start} ${depth}`}>
    {#snippet children(row)}
      {const left = $derived(filesIn(row).filter((file) => !ticked?.has(file)).length)}
      {const about = $derived(row.isFolder ? '' : aboutOf(files[row.start]!))}
      <div
        class="row"
        style:height="{ROW_PX}px"
        style:padding-inline-start="{0.75 + Math.min(row.depth, 8) * 1.25}rem"
      >
        <label class="choice" title={about || row.path}>
          {#if ontick}<input
              type="checkbox"
              aria-label={row.path}
              aria-describedby={about ? `${id}-${row.start}` : undefined}
              checked={left === 0}
              indeterminate={left > 0 && left < row.end - row.start}
              onchange={({ currentTarget }) => ontick(filesIn(row), currentTarget.checked)}
            />{/if}
          <bdi class={{ folder: row.isFolder }}>{row.name}</bdi>
          {#if about}<bdi class="about" id="{id}-{row.start}">{about}</bdi>{/if}
        </label>
        {#if row.isFolder}
          <button
            class="quiet icon"
            aria-label="Contents of {row.path}"
            aria-expanded={!folded.has(row.path)}
            onclick={() => toggle(folded, row.path)}
          >
            {#if folded.has(row.path)}<ChevronRight />{:else}<ChevronDown />{/if}
          </button>
        {/if}
        <span class="hint">
          {(row.isFolder ? row.size > 0 : files[row.start]?.size !== undefined) ? formatSize(row.size) : ''}
        </span>
      </div>
    {/snippet}
  </VList>
</div>

<style>
  .tree {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }

  .row {
    display: flex;
    align-items: center;
    padding-inline-end: 0.75rem;
  }

  label {
    min-width: 0;
  }

  bdi {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .about {
    flex-shrink: 2;
    color: var(--muted);
  }

  .folder {
    font-weight: 600;
  }

  .row button.quiet:not(:hover) {
    background: none;
  }

  .hint {
    margin-inline-start: auto;
    padding-inline-start: 0.75rem;
    white-space: nowrap;
    font-variant-numeric: tabular-nums;
  }
</style>

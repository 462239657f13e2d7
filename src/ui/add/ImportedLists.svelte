<!-- @component The checksum files that are stored, and the downloads that they do not cover. -->
<script lang="ts">
  import { checksumOf } from '../../model/download';
  import { library } from '../state/library.svelte';
  import { formatCount } from '../words/units';
  import { importedLists, labelOf } from './imported-lists.svelte';

  const NAMES_SHOWN = 12;
  const openedAt = Date.now();

  void importedLists.load();

  const uncovered = $derived(
    importedLists.all.length === 0
      ? []
      : [...library.downloads.values()].filter(
          (download) =>
            !checksumOf(download) && (download.status.state !== 'saved' || download.addedAt >= openedAt),
        ),
  );
  const more = $derived(uncovered.length - NAMES_SHOWN);
</script>

{#if importedLists.all.length > 0}
  <div class="hint">
    {#each importedLists.all as list (list.importedAt)}
      <p class="buttons">
        <span>Downloads are checked by name against <bdi>{labelOf(list)}</bdi>.</span>
        <button
          type="button"
          class="quiet"
          aria-label="Forget {list.name}"
          onclick={() => importedLists.forget(list)}
        >
          Forget
        </button>
      </p>
    {/each}
    {#if uncovered.length > 0}
      <p>
        Not covered, and so with no checksum: {uncovered
          .slice(0, NAMES_SHOWN)
          .map(({ name }) => name)
          .join(', ')}{more > 0 ? ` and ${formatCount(more)} more` : ''}.
      </p>
    {/if}
  </div>
{/if}

<style>
  div {
    overflow-wrap: anywhere;
  }
</style>

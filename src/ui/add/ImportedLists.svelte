<!-- @component The checksum files that are stored, and the downloads that they do not cover. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { checksumOf, type Download } from '../../model/download';
  import { stateOfGroup, type Group } from '../../model/jobs/group';
  import { query } from '../client/send';
  import { library } from '../state/library.svelte';
  import { formatCount } from '../../text/units';
  import { importedLists, labelOf } from './imported-lists.svelte';

  const NAMES_SHOWN = 12;
  const openedAt = Date.now();

  void importedLists.load();

  const isUncovered = (download: Download): boolean =>
    !checksumOf(download) && (download.status.state !== 'saved' || download.addedAt >= openedAt);

  const groups = $derived([...library.groups.values()].filter(({ kind }) => kind === 'collection'));
  // A group's files are read again when it is listed or changes state, and not on progress.
  const stamp = $derived(groups.map((group) => [group.id, group.listedAt, stateOfGroup(group)]).join());
  let inGroups: string[] = $state.raw([]);

  async function uncoveredIn({ id, name }: Group): Promise<string[]> {
    const files = await query('filesOfJob', { id });
    return files.filter(({ download }) => isUncovered(download)).map(({ path }) => `${name}/${path}`);
  }

  $effect(() => {
    if (importedLists.all.length === 0) return;
    void stamp;
    let isCurrent = true;
    void Promise.all(untrack(() => groups).map(uncoveredIn)).then((paths) => {
      if (isCurrent) inGroups = paths.flat();
    });
    return () => (isCurrent = false);
  });

  const uncovered = $derived(
    importedLists.all.length === 0
      ? []
      : [...[...library.downloads.values()].filter(isUncovered).map(({ name }) => name), ...inGroups],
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
        Not covered, and so with no checksum: {uncovered.slice(0, NAMES_SHOWN).join(', ')}{more > 0
          ? ` and ${formatCount(more)} more`
          : ''}.
      </p>
    {/if}
  </div>
{/if}

<style>
  div {
    overflow-wrap: anywhere;
  }
</style>

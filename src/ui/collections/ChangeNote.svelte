<!-- @component For a collection that was added before: what is new, changed and gone. -->
<script lang="ts">
  import type { Collection } from '../../model/listing';
  import { changesBetween, type ListingChanges } from '../../model/listing-changes';
  import { takenOf } from '../../save/collection-folder';
  import { database } from '../state/database';
  import { formatCount, someOf } from '../words/units';

  const { collection }: { collection: Collection } = $props();

  async function compare(): Promise<ListingChanges | undefined> {
    const taken = await takenOf(database, collection.id);
    return taken.length > 0 ? changesBetween(taken, collection.files) : undefined;
  }
</script>

{#await compare() then changes}
  {#if changes}
    <div class="callout calm">
      <p>
        You added this before.
        {Object.values(changes).flat().length > 0 ? 'It is updated in place.' : 'Nothing has changed.'}
      </p>
      {#each Object.entries( { new: changes.added, changed: changes.changed, gone: changes.gone } ) as [kind, paths] (kind)}
        {#if paths.length > 0}<p><strong>{formatCount(paths.length)} {kind}:</strong> {someOf(paths)}</p>{/if}
      {/each}
      {#if changes.changed.length + changes.gone.length > 0}
        <p class="hint">
          Stored copies of the old versions are dropped. What is gone leaves the folder once the rest is
          saved, unless you have changed it.
        </p>
      {/if}
    </div>
  {/if}
{/await}

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>

<!-- @component For a collection that was added before: what is new, changed and gone. -->
<script lang="ts">
  import type { ListingChanges } from '../../model/jobs/listing-changes';
  import { host } from '../client/host';
  import { counted, formatCount, someOf } from '../../text/units';

  /** While `asking`, the host has yet to answer about the files that are unsure. */
  const { changes, asking }: { changes: ListingChanges; asking: boolean } = $props();
  const { added, changed, gone, unread, unsure, declined } = $derived(changes);
  const differs = $derived(added.length + changed.length + gone.length > 0);
</script>

<div class="callout calm">
  <p>
    You added this before.
    {#if differs}
      {host.savesItself ? '' : 'It is updated in place.'}
    {:else if unread.length + unsure.length === 0}
      Nothing has changed.
    {/if}
  </p>
  {#each Object.entries({ new: added, changed, gone }) as [kind, paths] (kind)}
    {#if paths.length > 0}<p><strong>{formatCount(paths.length)} {kind}:</strong> {someOf(paths)}</p>{/if}
  {/each}
  {#if unread.length > 0}
    <p>
      <strong>{formatCount(unread.length)} could not be listed, and will be left alone:</strong>
      {someOf(unread)}
    </p>
  {/if}
  {#if unsure.length > 0 && asking}
    <p>Asking the host about {counted(unsure.length, 'file')}…</p>
  {:else if unsure.length > 0}
    <p>
      <strong>{formatCount(unsure.length)} may have changed, since the host does not tell:</strong>
      {someOf(unsure)}
    </p>
  {/if}
  {#if declined.length > 0}<p>Last time you left out {counted(declined.length, 'file')}.</p>{/if}
  {#if changed.length + gone.length + unsure.length > 0}
    <p class="hint">
      {#if host.savesItself}
        Saved files stay as they are. A newer version is saved beside the old one, with a number.
      {:else}
        A ticked file takes the place of its old version.
        {#if gone.length > 0}
          What is gone is dropped from storage, and leaves the folder once the rest is saved, unless you have
          changed it.
        {/if}
      {/if}
    </p>
  {/if}
</div>

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>

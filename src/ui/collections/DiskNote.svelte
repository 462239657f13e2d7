<!-- @component The disk that a group needs at its peak, and the offer of a folder. -->
<script lang="ts">
  import type { Collection, ListedFile } from '../../model/jobs/listing';
  import { send } from '../client/send';
  import { host } from '../client/host';
  import { folders } from '../saving/folders.svelte';
  import { counted, formatSize } from '../../text/units';
  import { diskNeed } from './disk-need';

  const LARGE = 1e9;

  const { collection, files }: { collection: Collection; files: ListedFile[] } = $props();
  const folder = $derived(folders.of(collection.id));
  const sizes = $derived(files.flatMap(({ size }) => size ?? []));
  const need = $derived(diskNeed(sizes, host.savesItself || folder !== undefined));
</script>

<div class={['callout', { calm: host.savesItself || folder || need.total < LARGE }]}>
  <p>
    {#if sizes.length > 0}<strong>Needs up to {formatSize(need.peak)} of disk at its peak:</strong>{/if}
    {#if sizes.length === 0}
      The host lists no sizes, so the disk that this needs is not known.
      {#if folder && !host.savesItself}Each file is saved in “{folder.name}” as it finishes.{/if}
    {:else if host.savesItself}
      each file is saved to the browser’s download folder as it finishes, and its storage freed.
    {:else if folder}
      {formatSize(need.total)} in “{folder.name}”, and {formatSize(need.storage)} in the browser’s storage. Each
      file is saved and freed as it finishes, while this tab is open. Files that are already there and match are
      skipped.
    {:else}
      {formatSize(need.total)} in the browser’s storage, and as much again to save it.
      {#if folders.state.canPickFolder}
        With a folder, each file is saved as it finishes, and the browser holds only about
        {formatSize(diskNeed(sizes, true).storage)}.
      {/if}
    {/if}
    {#if sizes.length > 0 && sizes.length < files.length}
      That leaves out {counted(files.length - sizes.length, 'file')} of unknown size.
    {/if}
  </p>
  {#if folders.state.canPickFolder && !host.savesItself}
    <div class="buttons">
      <button onclick={() => send('chooseFolder', { job: collection.id })}>
        {folder ? 'Change folder' : 'Choose folder'}
      </button>
    </div>
  {/if}
</div>

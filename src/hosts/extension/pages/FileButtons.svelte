<!-- @component Opens a saved row's file, or its folder. -->
<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { unusable } from '../../../formats/unusable';
  import { query } from '../../../ui/client/send';
  import { library } from '../../../ui/state/library.svelte';
  import type { Row } from '../../../ui/state/row';
  import { savedItemOf } from '../saved-file';

  const { row }: { row: Row } = $props();
  /** A course's folder is that of its lectures. */
  const { kind, id: own } = $derived(row.lectures?.[0] ?? row);
  const download = $derived(kind === 'download' ? library.downloads.get(own) : undefined);
  const isOneFile = $derived(!row.lectures && (download || library.groups.get(own)?.kind === 'video'));

  async function act(how: 'open' | 'show'): Promise<void> {
    const files = download ? [{ download }] : await query('filesOfJob', { id: own });
    const id = await savedItemOf(
      files.map((file) => file.download),
      download ? undefined : own,
    );
    if (id === undefined)
      throw unusable('This file is not among the browser’s downloads now. Details says where it was saved.');
    await chrome.downloads[how](id);
  }
</script>

<!-- The browser knows nothing of a folder that the user chose. -->
{#if !download?.savedAs?.find(({ group }) => !group)?.in}
  {#if isOneFile}<button class="quiet" onclick={() => act('open')}>Open</button>{/if}
  <button class="quiet icon" aria-label="Show in folder" title="Show in folder" onclick={() => act('show')}>
    <FolderOpen />
  </button>
{/if}

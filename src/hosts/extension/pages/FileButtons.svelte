<!-- @component Opens a saved row's file, or its folder. -->
<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { isFreed } from '../../../model/download';
  import { query } from '../../../ui/client/send';
  import { startOver } from '../../../ui/list/actions/discard';
  import { notices } from '../../../ui/state/notices.svelte';
  import { library } from '../../../ui/state/library.svelte';
  import type { Row } from '../../../ui/state/row';
  import { reveal, savedItemOf } from '../saved-file';
  import { GONE } from '../words';

  const { row }: { row: Row } = $props();
  /** A course's folder is that of its lectures. */
  const { kind, id: own } = $derived(row.lectures?.[0] ?? row);
  const download = $derived(kind === 'download' ? library.downloads.get(own) : undefined);
  const isOneFile = $derived(!row.lectures && (download || library.groups.get(own)?.kind === 'video'));

  async function act(how: 'open' | 'show'): Promise<void> {
    // The row may be out of sight, and so gone, by the time that the browser has answered.
    const [{ name, key }, one] = [row, download];
    const files = download ? [{ download }] : await query('filesOfJob', { id: own });
    const id = await savedItemOf(
      files.map((file) => file.download),
      download ? undefined : own,
    );
    if (id !== undefined && (await reveal(id, how))) return;
    notices.show({
      text: `“${name}” cannot be found. ${GONE}`,
      kind: `gone ${key}`,
      action: one && isFreed(one) ? { label: 'Download again', run: () => startOver([one]) } : undefined,
      while: () => !one || library.downloads.get(one.key)?.generation === one.generation,
    });
  }
</script>

<!-- The browser knows nothing of a folder that the user chose. -->
{#if !download?.savedAs?.find(({ group }) => !group)?.in}
  {#if isOneFile}<button class="quiet" onclick={() => act('open')}>Open</button>{/if}
  <button class="quiet icon" aria-label="Show in folder" title="Show in folder" onclick={() => act('show')}>
    <FolderOpen />
  </button>
{/if}

<!-- @component Gives a clicked download back to the browser. A notification may be switched off, or have no buttons. -->
<script lang="ts">
  import { isSavable } from '../../../model/download';
  import { isFinished } from '../../../model/status';
  import { library } from '../../../ui/state/library.svelte';
  import { notices } from '../../../ui/state/notices.svelte';
  import type { Row } from '../../../ui/state/row';
  import { call } from '../calls';
  import { KEPT, LEAVE } from '../words';
  import { startBackground } from './host';

  const { row, look }: { row: Row; look?: 'link' } = $props();
  const download = $derived(row.kind === 'download' ? library.downloads.get(row.id) : undefined);

  async function leave(): Promise<void> {
    const { id } = row;
    await startBackground();
    if (await call('leave', id)) return;
    const isUnfinished = (): boolean => !isFinished(library.downloads.get(id)?.status.state ?? 'saved');
    notices.show({ text: KEPT, failure: true, while: isUnfinished });
  }
</script>

{#if download?.sources[0]?.clickedOn && download.total && !isFinished(row.state) && !isSavable(download)}
  <button class={look} onclick={leave}>{LEAVE}</button>
{/if}

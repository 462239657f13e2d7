<!-- @component Lets the user pick from the files that one page offers. -->
<script lang="ts">
  import type { Group } from '../../model/jobs/group';
  import type { ListedFile } from '../../model/jobs/listing';
  import { query, send } from '../client/send';
  import FileChoice from '../collections/FileChoice.svelte';
  import Modal from '../shell/Modal.svelte';
  import { counted } from '../../text/units';
  import { treePath } from './tree-path';

  const { group, onclose }: { group: Group; onclose(): void } = $props();
  const id = $derived(group.id);
  const listing = $derived(query('siteOffers', { id }));

  async function start(picked: ListedFile[]): Promise<void> {
    await send('pickReaped', { id, urls: picked.map(({ url }) => url) });
    onclose();
  }
</script>

{#await listing then urls}
  <Modal title={group.name} {onclose}>
    <FileChoice files={urls.map((url) => ({ url, path: treePath(url) }))} example="*.zip !*-old*">
      {#snippet children(picked)}
        <div class="buttons pinned">
          <button class="primary" disabled={picked.length === 0} onclick={() => start(picked)}>
            Download {counted(picked.length, 'file')}
          </button>
          <button class="quiet" onclick={onclose}>Cancel</button>
        </div>
      {/snippet}
    </FileChoice>
  </Modal>
{/await}

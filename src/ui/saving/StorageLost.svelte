<!-- @component Says that the browser cleared the storage, what went with it, and why. -->
<script lang="ts">
  import { draft } from '../add/draft.svelte';
  import { host } from '../client/host';
  import { counted } from '../../text/units';

  const { lost, underThisPage } = $derived(host.storageLoss);

  function putBack(links: string[]): void {
    draft.append(links.join('\n'));
    host.storageLoss.dismiss();
  }
</script>

<div class="callout stack" role="alert">
  <p>
    <strong>The browser cleared KeepBytes’s storage.</strong>
    {#if lost && !lost.persistent}
      It does that when the disk is nearly full. Free some space first.
    {:else}
      The site’s data was removed or damaged, or the disk is nearly full.
    {/if}
  </p>
  <p>
    {#if lost}
      {counted(lost.count, 'unsaved download')} went with it:
      <bdi>{lost.names.join(', ')}</bdi>{lost.count > lost.names.length ? ' and others' : ''}.
    {/if}
    The settings are gone. Files that you had saved are untouched.
  </p>
  <div class="buttons">
    {#if underThisPage}
      <button onclick={() => location.reload()}>Reload</button>
    {:else if lost}
      {#if lost.links.length > 0}
        <button onclick={() => putBack(lost.links)}>Put back {counted(lost.links.length, 'link')}</button>
      {/if}
      <button class="quiet" onclick={() => host.storageLoss.dismiss()}>Dismiss</button>
    {/if}
  </div>
</div>

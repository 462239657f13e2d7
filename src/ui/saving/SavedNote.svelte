<!-- @component Where a saved download went. -->
<script lang="ts">
  import type { Download } from '../../model/download';

  const { download }: { download: Download } = $props();
  const copy = $derived(download.savedAs?.find(({ group }) => group === undefined));
</script>

{#if copy}
  <p class="hint">
    {copy.confirmed ? 'Saved' : 'Handed to the browser’s downloads'} as “<bdi>{copy.path}</bdi>”{copy.in
      ? ` in “${copy.in}”`
      : ''}.
  </p>
{/if}

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>

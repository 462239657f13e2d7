<!-- @component For a large file: the browser's own downloads, which skip the slow end of a picked file. -->
<script lang="ts">
  import type { Download } from '../../model/download';
  import { LARGE } from '../words/outlook';
  import { formatDuration } from '../../text/units';
  import { closing } from './closing.svelte';
  import { folders } from './folders.svelte';
  import { saveDownload } from './save';

  const { download }: { download: Download } = $props();
  const size = $derived(download.total ?? 0);
</script>

{#if size >= LARGE && folders.state.canPickFile}
  <p class="hint">
    The browser takes about {formatDuration(closing.expectedMs(size))} to check a file that you pick. Its own downloads
    are faster, but the stored copy then stays until you remove it.
    <button class="link" onclick={() => saveDownload(download, { to: 'downloads' })}>
      Use the browser’s downloads
    </button>
  </p>
{/if}

<!-- @component What a picker cannot offer, and why. -->
<script lang="ts">
  import { formatCount } from '../../text/units';

  const SHOWN = 3;

  const { files }: { files: readonly { path: string; reason: string }[] } = $props();
</script>

{#if files.length > 0}
  <p class="hint">
    {formatCount(files.length)} left out:
    {files
      .slice(0, SHOWN)
      .map(({ path, reason }) => `${path} (${reason})`)
      .join(', ')}{files.length > SHOWN ? ', …' : '.'}
  </p>
{/if}

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>

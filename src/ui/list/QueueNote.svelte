<!-- @component What holds for every long download, said once for the queue. -->
<script lang="ts">
  import { host } from '../client/host';
  import { folders } from '../saving/folders.svelte';
  import { library } from '../state/library.svelte';
  import { summary } from '../state/summary.svelte';
  import { LARGE, LONG_MS } from '../words/outlook';
  import { formatSize } from '../../text/units';

  const { stored, total, bytesLeft, pace } = $derived(summary.progress);
  const reaping = $derived(
    [...library.groups.values()].some(({ kind, status }) => kind === 'site' && status.state === 'running'),
  );
  const needsRoom = $derived(total >= LARGE && !host.savesItself && !folders.of());
  // Once said, it stays while there is work, so that the list does not jump with the speed.
  let long = $state(false);

  $effect(() => {
    if (!summary.working) long = false;
    else
      long ||=
        total >= LARGE ||
        (stored > 0 && pace > 0 && (1000 * (bytesLeft ?? Infinity)) / pace > LONG_MS) ||
        reaping;
  });
</script>

{#if long && (host.needsTab || needsRoom)}
  <p>
    {#if host.needsTab}Downloads pause soon after the last tab closes, {host.streams
        ? 'unless one is set to save when done'
        : 'until you return'}.{/if}
    {#if needsRoom}Saving needs room for a second copy ({formatSize(total)}).{/if}
  </p>
{/if}

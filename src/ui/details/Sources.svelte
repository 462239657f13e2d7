<!-- @component A download's link and mirrors, with the connections that each has open. -->
<script lang="ts">
  import type { Route, Source } from '../../model/download';
  import { maskedOf } from '../../model/link';
  import type { Live } from '../../model/live';
  import { causeOf } from '../../text/causes';
  import { counted, formatSpeed } from '../../text/units';

  const ROUTES: Record<Route, string> = {
    direct: 'Fetched directly',
    relay: 'Through the relay',
    service: 'Through a fetch service',
  };

  const { sources, live }: { sources: Source[]; live?: Live } = $props();

  function wordsOf({ route, ranges, replaced, dropped }: Source, index: number): string {
    if (replaced) return 'Replaced by another link.';
    if (dropped) return `No longer used. ${causeOf(dropped)}`;
    const open = live?.connections.filter(({ source }) => source === index) ?? [];
    const speed = open.reduce((sum, connection) => sum + connection.speed, 0);
    const load = open.length > 0 ? `: ${counted(open.length, 'connection')}, ${formatSpeed(speed)}` : '';
    return `${route ? ROUTES[route] : 'Has not answered yet'}${load}.${ranges && ranges !== 'whole' ? ' Can resume after any break.' : ''}`;
  }
</script>

{#each sources as source, index (index)}
  <div>
    <code>{maskedOf(source.url)}</code>
    <p class="hint">{wordsOf(source, index)}</p>
  </div>
{/each}

<!-- @component Draws only the rows that are in sight. -->
<script lang="ts">
  import { WindowVirtualizer } from 'virtua/svelte';
  import type { Row } from '../state/row';
  import ListRow from './ListRow.svelte';

  const { rows }: { rows: Row[] } = $props();
  let virtualizer: WindowVirtualizer<Row> | undefined = $state();

  export function scrollTo(index: number): void {
    virtualizer?.scrollToIndex(index, { align: 'center' });
  }
</script>

<WindowVirtualizer bind:this={virtualizer} data={rows} getKey={({ key }) => key} bufferSize={400}>
  {#snippet children(row)}
    <ListRow {row} />
  {/snippet}
</WindowVirtualizer>

<!-- @component Buttons that move a row in the queue. -->
<script lang="ts">
  import { isFinished } from '../../model/status';
  import { moveRows, type Move } from '../list/actions/move-rows';
  import { library } from '../state/library.svelte';
  import type { Row } from '../state/row';

  const MOVES: [Move, string][] = [
    ['top', 'To top'],
    ['up', 'Move up'],
    ['down', 'Move down'],
  ];

  const { row }: { row: Row } = $props();
</script>

{#if library.rows.length > 1 && !isFinished(row.state)}
  {#each MOVES as [move, label] (move)}
    <button onclick={() => moveRows([row], move)}>{label}</button>
  {/each}
{/if}

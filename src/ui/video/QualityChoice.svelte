<!-- @component A choice among heights, which are the best first. It shows nothing where there is no choice. -->
<script lang="ts">
  let {
    heights,
    height = $bindable(),
    label = 'Quality',
  }: { heights: number[]; height?: number; label?: string } = $props();
  const lower = $derived(heights[0] ? heights.slice(1) : heights);
</script>

{#if lower.length > 0}
  <select aria-label={label} bind:value={height}>
    <option value={undefined}>{heights[0] ? `Best (${heights[0]}p)` : 'Best'}</option>
    {#each lower as option (option)}<option value={option}>
        {option ? `${option}p` : 'Smallest'}
      </option>{/each}
  </select>
{:else if heights[0]}
  <span class="hint">{heights[0]}p</span>
{/if}

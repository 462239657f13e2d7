<script lang="ts">
  import { library } from '../state/library.svelte';
  import { change } from './change';

  const MINUTE_MS = 60_000;
  const EDGES = [
    ['from', 'From'],
    ['to', 'Until'],
  ] as const;

  const hours = $derived(library.settings.hours);
  const boxes: Partial<Record<'from' | 'to', HTMLInputElement>> = $state({});

  function apply(): void {
    const from = (boxes.from?.valueAsNumber ?? NaN) / MINUTE_MS;
    const to = (boxes.to?.valueAsNumber ?? NaN) / MINUTE_MS;
    if (Number.isFinite(from + to)) void change({ hours: { from, to } });
  }
</script>

<label class="choice">
  <input
    type="checkbox"
    checked={hours !== null}
    onchange={() => change(hours ? { hours: null, lastHours: hours } : { hours: library.settings.lastHours })}
  />
  Run only during set hours
</label>
{#if hours}
  <div class="buttons">
    {#each EDGES as [edge, label] (edge)}
      <label class="choice">
        {label}
        <input
          type="time"
          required
          bind:this={boxes[edge]}
          value={new Date(hours[edge] * MINUTE_MS).toISOString().slice(11, 16)}
          onchange={apply}
        />
      </label>
    {/each}
  </div>
{/if}

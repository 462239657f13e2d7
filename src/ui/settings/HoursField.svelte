<script lang="ts">
  import { library } from '../state/library.svelte';
  import { change } from './change';

  const MINUTE_MS = 60_000;
  const EDGES = [
    ['from', 'From'],
    ['to', 'Until'],
  ] as const;

  const hours = $derived(library.settings.hours);
  /** The box is ticked, but the hours are still being typed. */
  let choosing = $state(false);
  const shown = $derived(hours ?? library.settings.lastHours);
  const boxes: Partial<Record<'from' | 'to', HTMLInputElement>> = $state({});

  function apply(): void {
    const from = (boxes.from?.valueAsNumber ?? NaN) / MINUTE_MS;
    const to = (boxes.to?.valueAsNumber ?? NaN) / MINUTE_MS;
    if (Number.isFinite(from + to)) void change({ hours: { from, to } });
  }

  function toggle(): void {
    choosing = !hours && !choosing;
    if (hours) void change({ hours: null, lastHours: hours });
  }
</script>

<label class="choice">
  <input type="checkbox" checked={hours !== null || choosing} onchange={toggle} />
  Run only during set hours
</label>
{#if hours || choosing}
  <div class="buttons">
    {#each EDGES as [edge, label] (edge)}
      <label class="choice">
        {label}
        <input
          type="time"
          required
          bind:this={boxes[edge]}
          onchange={() => hours && apply()}
          value={new Date(shown[edge] * MINUTE_MS).toISOString().slice(11, 16)}
        />
      </label>
    {/each}
    {#if !hours}<button type="button" onclick={apply}>Use these hours</button>{/if}
  </div>
{/if}

<script lang="ts">
  import { library } from '../state/library.svelte';
  import { notices } from '../state/notices.svelte';
  import { change } from './change';
  import { settingsForms } from './open-forms';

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

  let isTyped = false;

  /** False while a box holds no time. */
  async function apply(): Promise<boolean> {
    const from = (boxes.from?.valueAsNumber ?? NaN) / MINUTE_MS;
    const to = (boxes.to?.valueAsNumber ?? NaN) / MINUTE_MS;
    if (!Number.isFinite(from + to)) return false;
    await change({ hours: { from, to } });
    return true;
  }

  // Hours that were typed are meant. Those that were only offered are not.
  $effect(() =>
    settingsForms.add({
      isUnsaved: () => choosing && !hours,
      async save() {
        if (!(isTyped && (await apply())))
          notices.show({
            text: 'No hours were set, so downloads run at any time. In Settings, type both times, or press Use these hours.',
          });
        return true;
      },
    }),
  );

  function toggle(): void {
    choosing = !hours && !choosing;
    isTyped = false;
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
          oninput={() => (isTyped = true)}
          onchange={() => hours && apply()}
          value={new Date(shown[edge] * MINUTE_MS).toISOString().slice(11, 16)}
        />
      </label>
    {/each}
    {#if !hours}
      <button type="button" onclick={apply}>Use these hours</button>
      <span class="hint" role="status">They do not apply until then.</span>
    {/if}
  </div>
{/if}

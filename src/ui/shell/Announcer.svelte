<!-- @component Tells a screen reader when downloads finish or need the user, and of each quarter of the queue. -->
<script lang="ts">
  import { library } from '../state/library.svelte';
  import type { Row } from '../state/row';
  import { summary } from '../state/summary.svelte';
  import { counted, formatPercent } from '../words/units';

  const AT_MOST_EVERY_MS = 5000;
  const TOLD = { complete: 'Complete', saved: 'Saved', blocked: 'Needs you' };

  let spoken = $state('');
  let before: Map<string, Row['state']> | undefined;
  let changed: Row[] = [];
  let toldQuarter = 0;
  let resting: ReturnType<typeof setTimeout> | undefined;
  const quarter = $derived(
    summary.bytes.total ? Math.floor((4 * summary.bytes.stored) / summary.bytes.total) % 4 : 0,
  );

  function speak(): void {
    const sentences = Object.entries(TOLD).flatMap(([state, label]) => {
      const rows = changed.filter((row) => row.state === state);
      return rows[0] ? `${label}: ${rows.length > 1 ? counted(rows.length, 'download') : rows[0].name}.` : [];
    });
    if (quarter > toldQuarter) sentences.push(`The queue is at ${formatPercent(quarter, 4)}.`);
    toldQuarter = quarter;
    changed = [];
    spoken = sentences.join(' ');
    resting = spoken ? setTimeout(speak, AT_MOST_EVERY_MS) : undefined;
  }

  $effect(() => {
    if (!library.loaded) return;
    const known = before;
    if (known) changed = changed.concat(library.rows.filter(({ key, state }) => known.get(key) !== state));
    before = new Map(library.rows.map(({ key, state }) => [key, state]));
    void quarter;
    if (!resting) resting = setTimeout(speak);
  });
</script>

<p class="visually-hidden" aria-live="polite">{spoken}</p>

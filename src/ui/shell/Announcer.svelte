<!-- @component Tells a screen reader when downloads finish or need the user, and of each quarter of the queue. -->
<script lang="ts">
  import { library } from '../state/library.svelte';
  import type { Row } from '../state/row';
  import { summary } from '../state/summary.svelte';
  import { formatPercent, nameOrCount } from '../../text/units';

  const AT_MOST_EVERY_MS = 5000;
  const TOLD = { complete: 'Complete', saved: 'Saved', blocked: 'Needs you' };

  let spoken = $state('');
  let before: Map<string, Row['state']> | undefined;
  let changed: Row[] = [];
  let toldQuarter = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const quarter = $derived(Math.floor(4 * (summary.progress.share ?? 0)) % 4);

  function speak(): void {
    const sentences = Object.entries(TOLD).flatMap(([state, label]) => {
      const rows = changed.filter((row) => row.state === state);
      return rows[0] ? `${label}: ${nameOrCount(rows)}.` : [];
    });
    if (quarter > toldQuarter) sentences.push(`The queue is at ${formatPercent(quarter, 4)}.`);
    toldQuarter = quarter;
    changed = [];
    spoken = sentences.join(' ');
    timer = spoken ? setTimeout(speak, AT_MOST_EVERY_MS) : undefined;
  }

  $effect(() => {
    if (!library.loaded) return;
    const known = before;
    if (known) changed = changed.concat(library.rows.filter(({ key, state }) => known.get(key) !== state));
    before = new Map(library.rows.map(({ key, state }) => [key, state]));
    void quarter;
    if (!timer) timer = setTimeout(speak);
  });
</script>

<p class="visually-hidden" aria-live="polite">{spoken}</p>

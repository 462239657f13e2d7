<!-- @component The speed over the last minute in which Details was open. -->
<script lang="ts">
  import { library } from '../state/library.svelte';
  import { formatSpeed } from '../../text/units';

  const SPAN_MS = 60_000;

  const { key }: { key: string } = $props();
  let samples: { at: number; speed: number }[] = $state.raw([]);
  const peak = $derived(Math.max(0, ...samples.map(({ speed }) => speed)));
  const points = $derived.by(() => {
    const start = samples[0]?.at ?? 0;
    const span = Math.max(SPAN_MS / 6, (samples.at(-1)?.at ?? 0) - start);
    return samples.map(({ at, speed }) => [(100 * (at - start)) / span, 38 - (34 * speed) / (peak || 1)]);
  });

  $effect(() =>
    library.onNews(({ live }) => {
      const at = performance.now();
      const speed = live.find((other) => other.key === key)?.speed ?? 0;
      samples = [...samples.filter((sample) => at - sample.at < SPAN_MS), { at, speed }];
    }),
  );
</script>

<div>
  <svg viewBox="0 0 100 40" preserveAspectRatio="none" role="img" aria-label="Speed over the last minute">
    <polygon points="0,40 {points.join(' ')} {points.at(-1)?.[0] ?? 0},40" />
    <polyline points={points.join(' ')} vector-effect="non-scaling-stroke" />
  </svg>
  <p class="hint">Peak {formatSpeed(peak)}</p>
</div>

<style>
  svg {
    display: block;
    width: 100%;
    height: 3.5rem;
    border-bottom: 1px solid var(--line);
  }

  polygon {
    fill: var(--accent-soft);
  }

  polyline {
    fill: none;
    stroke: var(--accent);
    stroke-width: 1.5;
  }
</style>

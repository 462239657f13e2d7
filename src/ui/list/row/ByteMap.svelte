<!-- @component A row's progress bar, drawn as a map of the file: stored, in flight, missing. -->
<script lang="ts">
  import { sizeOf, type Range, type RangeSet } from '../../../lib/range';
  import { formatSize } from '../../../text/units';

  interface Props {
    label: string;
    total?: number;
    stored: RangeSet;
    inFlight?: readonly Range[];
    /** Drawn in place of `stored`, while a save works through the file. */
    written?: number;
  }

  const { label, total, stored, inFlight = [], written }: Props = $props();
  const value = $derived(sizeOf(stored));

  function pathOf(ranges: readonly Range[]): string {
    const x = (offset: number): string => (total ? Math.min(1, offset / total) : 0).toFixed(4);
    return ranges.map(({ start, end }) => `M${x(start)} 0H${x(end)}V1H${x(start)}Z`).join('');
  }
</script>

<div class={['map', { 'open-ended': total === undefined && value > 0, 'empty-file': total === 0 }]}>
  <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
    <path class="in-flight" d={pathOf(written === undefined ? inFlight : stored)} />
    <path class="stored" d={pathOf(written === undefined ? stored : [{ start: 0, end: written }])} />
  </svg>
  <progress
    aria-label={label}
    aria-valuetext={total === undefined ? formatSize(value) : undefined}
    max={total}
    {value}
  ></progress>
</div>

<style>
  .map {
    position: relative;
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--line);
    color: var(--tone);
  }

  .open-ended {
    background: repeating-linear-gradient(-55deg, currentColor 0 6px, var(--line) 6px 12px);
    opacity: 0.6;
  }

  .empty-file {
    background: currentColor;
  }

  svg,
  progress {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    fill: currentColor;
  }

  progress {
    opacity: 0;
  }

  .in-flight {
    opacity: 0.12;
  }
</style>

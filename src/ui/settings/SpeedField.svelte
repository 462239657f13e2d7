<!-- @component A speed limit. Empty is no limit. -->
<script lang="ts">
  import { parseSpeed } from '../../formats/speed';
  import NumberField from './NumberField.svelte';

  interface Props {
    label: string;
    bytesPerSecond?: number;
    onchange(bytesPerSecond: number): unknown;
  }

  const { label, bytesPerSecond, onchange }: Props = $props();
</script>

<NumberField
  label="{label} (MB/s)"
  text={bytesPerSecond ? String(bytesPerSecond / 1e6) : ''}
  placeholder="No limit"
  advice="Type a speed such as 2, 0.5 or 500k."
  parse={parseSpeed}
  {onchange}
/>

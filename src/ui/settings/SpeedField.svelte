<!-- @component A speed limit, typed in MB/s. Empty is no limit. -->
<script lang="ts">
  const MB = 1_000_000;

  interface Props {
    label: string;
    bytesPerSecond?: number;
    onchange(bytesPerSecond: number): unknown;
  }

  const { label, bytesPerSecond, onchange }: Props = $props();
</script>

<label class="field">
  {label} (MB/s)
  <input
    type="number"
    min="0"
    step="any"
    placeholder="No limit"
    value={bytesPerSecond ? bytesPerSecond / MB : ''}
    onchange={({ currentTarget: box }) => box.reportValidity() && onchange(Math.ceil(Number(box.value) * MB))}
  />
</label>

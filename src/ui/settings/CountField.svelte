<script lang="ts">
  interface Props {
    label: string;
    value: number;
    max: number;
    onchange(value: number): unknown;
  }

  const { label, value, max, onchange }: Props = $props();
</script>

<label class="field">
  {label}
  <input
    type="number"
    min="1"
    {max}
    required
    {value}
    onchange={({ currentTarget: box }) => box.reportValidity() && onchange(box.valueAsNumber)}
  />
</label>

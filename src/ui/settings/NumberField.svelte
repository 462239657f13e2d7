<!-- @component A box for a number. Text that cannot be read is not applied, and the box says so as it is typed. -->
<script lang="ts">
  interface Props {
    label: string;
    /** The value in force, as the box shows it. */
    text: string;
    placeholder?: string;
    /** What to type instead of something unreadable. */
    advice: string;
    parse(text: string): number | undefined;
    onchange(value: number): unknown;
  }

  const { label, text, placeholder, advice, parse, onchange }: Props = $props();
  const id = $props.id();
  const inForce = $derived(text);
  let typed = $derived(inForce);
  const value = $derived(parse(typed));
</script>

<div class="field">
  <label for={id}>{label}</label>
  <input
    {id}
    {placeholder}
    autocomplete="off"
    aria-invalid={value === undefined}
    aria-describedby="{id}-advice"
    bind:value={typed}
    onchange={() => value === undefined || onchange(value)}
  />
  {#if value === undefined}
    <p id="{id}-advice" role="alert">{advice} Until then it stays: {text || placeholder}.</p>
  {/if}
</div>

<style>
  p {
    color: var(--danger);
    font-size: 0.8125rem;
  }
</style>

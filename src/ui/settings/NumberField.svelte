<!-- @component A box for a number, which applies as it is typed. Text that cannot be read is not applied, and the box says so as it is typed. -->
<script lang="ts">
  import { untrack } from 'svelte';

  /** Long enough that 16 does not apply as 1 first. */
  const TYPED_MS = 500;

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
  let typed = $state(untrack(() => text));
  const value = $derived(parse(typed));
  let box: HTMLInputElement;
  let timer: ReturnType<typeof setTimeout> | undefined;

  // What is being typed is not rewritten under the user's fingers.
  $effect(() => {
    const shown = inForce;
    if (document.activeElement !== box) typed = shown;
  });

  function apply(): void {
    clearTimeout(timer);
    if (value !== undefined) onchange(value);
  }

  function applySoon(): void {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPED_MS);
  }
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
    bind:this={box}
    oninput={applySoon}
    onchange={apply}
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

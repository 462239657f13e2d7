<!-- @component A button that opens a menu. The children are its buttons, each with the role `menuitem`. -->
<script lang="ts">
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import type { Snippet } from 'svelte';

  const { label, children }: { label: string; children: Snippet } = $props();
  let open = $state(false);
  let whole: HTMLElement;
  let opener: HTMLElement;

  const items = (): HTMLElement[] => [...whole.querySelectorAll<HTMLElement>('[role=menuitem]:enabled')];

  function close(): void {
    opener.focus();
    open = false;
  }

  function move(event: KeyboardEvent): void {
    const all = items();
    const at = all.findIndex((item) => item === event.target);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (to !== undefined) all.at(to % all.length)?.focus();
    else if (event.key === 'Escape') close();
    else return;
    event.preventDefault();
  }

  function closeIfOutside({ target }: Event): void {
    if (target instanceof Node && !whole.contains(target)) open = false;
  }

  $effect(() => {
    if (open) items()[0]?.focus();
  });
</script>

<svelte:window onpointerdown={closeIfOutside} onfocusin={closeIfOutside} />

<div class="whole" bind:this={whole}>
  <button
    class="quiet icon"
    aria-label={label}
    title={label}
    aria-haspopup="menu"
    aria-expanded={open}
    bind:this={opener}
    onclick={() => (open = !open)}
  >
    <Ellipsis />
  </button>
  {#if open}
    <div class="card" role="menu" aria-label={label} tabindex="-1" onkeydown={move} onclick={close}>
      {@render children()}
    </div>
  {/if}
</div>

<style>
  .whole {
    position: relative;
    display: flex;
  }

  .card {
    position: absolute;
    inset: 100% 0 auto auto;
    z-index: 2;
    display: grid;
    min-width: 13rem;
    padding: 0.35rem;
    border-radius: 10px;
    box-shadow: var(--shadow);
    color: var(--text);

    & > :global(button) {
      justify-content: start;
      border: 0;
      outline-offset: -2px;
    }
  }
</style>

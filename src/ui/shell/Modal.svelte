<!-- @component A modal dialog, open for as long as it is mounted. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    role?: 'alertdialog';
    /** It may answer, or promise, `false` to keep the dialog open. */
    onclose(): unknown;
    /** Shows a Close button. */
    closable?: boolean;
    wide?: boolean;
    children: Snippet;
  }

  const { title, role, onclose, closable, wide, children }: Props = $props();
  const id = $props.id();

  function show(dialog: HTMLDialogElement): () => void {
    const opener = document.activeElement;
    dialog.showModal();
    // The browser gives the focus back when a dialog closes, but not when it is removed.
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    };
  }

  async function closed(dialog: HTMLDialogElement): Promise<void> {
    if ((await onclose()) !== false || !dialog.isConnected) return;
    dialog.showModal();
    // It opens at its top, and the reason why it stayed may be far below.
    dialog.querySelector('[role=alert]')?.scrollIntoView({ block: 'center' });
  }
</script>

<dialog
  class={{ wide }}
  {role}
  aria-labelledby={id}
  onclose={({ currentTarget }) => closed(currentTarget)}
  {@attach show}
>
  <div class="stack">
    <div class="top">
      <h2 {id}>{title}</h2>
      {#if closable}<button class="quiet icon" aria-label="Close" onclick={onclose}><X /></button>{/if}
    </div>
    {@render children()}
  </div>
</dialog>

<style>
  .wide {
    width: min(52rem, 100vw - 1.5rem);
  }

  .top {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 1rem;
    overflow-wrap: anywhere;
  }
</style>

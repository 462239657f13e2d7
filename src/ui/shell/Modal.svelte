<!-- @component A modal dialog, open for as long as it is mounted. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    role?: 'alertdialog';
    onclose(): void;
    /** Beside the title. */
    corner?: Snippet;
    children: Snippet;
  }

  const { title, role, onclose, corner, children }: Props = $props();
  const id = $props.id();

  function show(dialog: HTMLDialogElement): () => void {
    const opener = document.activeElement;
    dialog.showModal();
    // The browser gives the focus back when a dialog closes, but not when it is removed.
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    };
  }
</script>

<dialog {role} aria-labelledby={id} {onclose} {@attach show}>
  <div class="stack">
    <div class="top">
      <h2 {id}>{title}</h2>
      {@render corner?.()}
    </div>
    {@render children()}
  </div>
</dialog>

<style>
  .top {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 1rem;
    overflow-wrap: anywhere;
  }
</style>

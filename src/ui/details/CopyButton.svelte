<script lang="ts">
  import { notices } from '../state/notices.svelte';

  const { what, text }: { what: string; text: string } = $props();

  function copy(): void {
    navigator.clipboard.writeText(text).then(
      () => notices.show({ text: `The ${what} is copied.` }),
      () => notices.show({ text: `The browser refused to copy. Select the ${what} and copy it by hand.` }),
    );
  }
</script>

<button onclick={copy}>Copy {what}</button>

<script lang="ts">
  import { draft } from './draft.svelte';

  let picker: HTMLInputElement | undefined = $state();

  $effect(() => {
    if (picker && !draft.partial) picker.value = '';
  });
</script>

<div class="options">
  <label class="field">
    Checksum
    <textarea
      rows="2"
      placeholder="A hash, or a link to a checksum file"
      spellcheck="false"
      bind:value={draft.checksum}></textarea>
  </label>
  <label class="field">
    Mirrors
    <textarea
      rows="2"
      placeholder="The same file elsewhere, one a line"
      spellcheck="false"
      bind:value={draft.mirrors}></textarea>
  </label>
  <div class="partial buttons">
    <label class="button">
      Continue from file
      <input
        class="visually-hidden"
        type="file"
        bind:this={picker}
        onchange={() => (draft.partial = picker?.files?.[0])}
      />
    </label>
    {#if draft.partial}
      <bdi>{draft.partial.name}</bdi>
      <button type="button" class="quiet" onclick={() => (draft.partial = undefined)}>Leave it out</button>
    {:else}
      <span class="hint">A partial file left by a browser, wget or curl. It is only read.</span>
    {/if}
  </div>
</div>

<style>
  .options {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(18rem, 100%), 1fr));
    gap: 0.75rem;
  }

  textarea {
    resize: vertical;
  }

  .partial {
    grid-column: 1 / -1;
    font-size: 0.875rem;
    overflow-wrap: anywhere;
  }
</style>

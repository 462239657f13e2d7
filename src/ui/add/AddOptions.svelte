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
      bind:value={draft.options.checksum}></textarea>
  </label>
  <label class="field">
    Mirrors
    <textarea
      rows="2"
      placeholder="The same file elsewhere, one a line"
      spellcheck="false"
      bind:value={draft.options.mirrors}></textarea>
  </label>
  <label class="field">
    Name
    <input placeholder="The server’s, if empty" spellcheck="false" bind:value={draft.options.name} />
  </label>
  <label class="field">
    Subfolder
    <input
      placeholder="Within the folder that you save to"
      spellcheck="false"
      bind:value={draft.options.subfolder}
    />
  </label>
  <label class="field">
    Headers
    <textarea
      rows="2"
      placeholder="Referer: https://example.org/"
      spellcheck="false"
      bind:value={draft.options.headers}></textarea>
  </label>
  <label class="paused buttons">
    <input type="checkbox" bind:checked={draft.options.paused} />Add paused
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

  .paused {
    align-self: center;
    font-size: 0.875rem;
  }

  .partial {
    grid-column: 1 / -1;
    font-size: 0.875rem;
    overflow-wrap: anywhere;
  }
</style>

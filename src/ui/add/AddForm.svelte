<script lang="ts">
  import ArrowDown from '@lucide/svelte/icons/arrow-down-to-line';
  import AddFeedback from './AddFeedback.svelte';
  import { adding, importFiles } from './adding';
  import AddOptions from './AddOptions.svelte';
  import { draft } from './draft.svelte';
  import ImportedLists from './ImportedLists.svelte';
  import { onPasteIntoBox } from './ways-in';

  /** Hidden options would still apply, so they stay in sight while they hold anything. */
  const optionsShown = $derived(draft.optionsOpen || draft.hasOptions);

  let submitted: string | undefined;

  function submit(event: Event): void {
    event.preventDefault();
    // A second press while the first is still at work would take a partial file in twice.
    const { links } = draft;
    if (draft.busy > 0 && links === submitted) return;
    submitted = links;
    void adding(({ addDraft }) => addDraft(links));
  }

  function toggleOptions(): void {
    draft.optionsOpen = !optionsShown;
  }

  async function importChosen(picker: HTMLInputElement): Promise<void> {
    const files = [...(picker.files ?? [])];
    picker.value = '';
    await importFiles(files);
  }
</script>

<form class="stack" onsubmit={submit}>
  <div class="box">
    <textarea
      aria-label="Links"
      placeholder="Paste one link, or many"
      rows="1"
      inputmode="url"
      autocapitalize="off"
      spellcheck="false"
      bind:value={draft.links}
      onpaste={onPasteIntoBox}
      onfocus={() => import('./add-links')}
      onkeydown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && submit(event)}
    ></textarea>
    <button class="primary start"><ArrowDown />Download</button>
    <div class="more">
      <span class="hint" role="status">{draft.busy > 0 ? 'Adding…' : ''}</span>
      <button type="button" class="quiet" aria-expanded={optionsShown} onclick={toggleOptions}>
        Options
      </button>
      <label class="button quiet" title="A list of links, a checksum file or a Metalink">
        Import
        <input
          class="visually-hidden"
          type="file"
          multiple
          onchange={(event) => importChosen(event.currentTarget)}
        />
      </label>
    </div>
  </div>
  {#if optionsShown}<AddOptions />{/if}
  <AddFeedback />
  <ImportedLists />
</form>

<style>
  .box {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-items: start;
    gap: 0.5rem;
  }

  textarea {
    field-sizing: content;
    min-height: 2.75rem;
    max-height: 14rem;
    padding: 0.55rem 1rem;
    border-radius: 12px;
    font-size: 1rem;
    resize: none;
  }

  @supports not (field-sizing: content) {
    textarea:not(:placeholder-shown) {
      min-height: 6rem;
    }
  }

  .start {
    min-height: 2.75rem;
    padding: 0 1.25rem;
    border-radius: 12px;
    font-size: 0.9375rem;
  }

  /* On the line of the tabs above. */
  .more {
    position: absolute;
    inset: 0 0 auto auto;
    display: flex;
    align-items: center;
  }

  form {
    gap: 0.4rem;
  }

  @media (width < 30rem) {
    .start {
      padding: 0 0.85rem;

      & :global(svg) {
        display: none;
      }
    }

    textarea {
      padding-inline: 0.75rem;
    }
  }
</style>

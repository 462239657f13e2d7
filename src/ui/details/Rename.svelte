<!-- @component Changes a row's name and subfolder, until its save begins. -->
<script lang="ts">
  import { on } from 'svelte/events';
  import { pathOf } from '../../model/download';
  import { send } from '../client/send';
  import { saves } from '../saving/saves.svelte';
  import { library } from '../state/library.svelte';
  import type { Row } from '../state/row';

  const { row }: { row: Row } = $props();
  const download = $derived(row.kind === 'download' ? library.downloads.get(row.id) : undefined);
  const job = $derived(row.kind === 'group' ? library.groups.get(row.id) : undefined);
  const isOpen = $derived(
    !row.within &&
      !row.lectures?.some(({ state, key }) => state === 'saved' || saves.progress.has(key)) &&
      row.state !== 'saved' &&
      !job?.tally.states.saved &&
      !saves.progress.has(row.key),
  );
  let typed = $state<{ name: string; folder: string }>();

  function begin(): void {
    const path = download
      ? pathOf(download)
      : job?.kind === 'video'
        ? job.video.prefix
        : row.lectures
          ? (row.folder ?? '')
          : `${job?.folder ?? ''}/`;
    typed = { name: row.name, folder: path.replace(/\/?[^/]*$/, '') };
  }

  /** So that typing keeps the extension. */
  function selectStem(box: HTMLInputElement): void {
    box.focus();
    box.setSelectionRange(0, box.value.replace(/(?<=.)(\.tar)?\.[a-z]\w*$/i, '').length);
  }

  function closeOnEscape(event: KeyboardEvent): void {
    if (event.key !== 'Escape') return;
    event.preventDefault();
    typed = undefined;
  }

  async function apply(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (!typed) return;
    const place = $state.snapshot(typed);
    const targetOf = ({ kind, id }: Row): { id: string } | { key: string } =>
      kind === 'group' ? { id } : { key: id };
    // Its libraries would add 7 KB to the first load.
    const { safeName } = await import('../../formats/files/file-name');
    if (!row.lectures) await send('rename', { ...targetOf(row), ...place });
    // A course's name is that of its lectures' folder.
    for (const lecture of row.lectures ?? [])
      await send('rename', {
        ...targetOf(lecture),
        name: lecture.name,
        folder: `${place.folder}/${safeName(place.name)}`,
      });
    typed = undefined;
  }
</script>

{#if isOpen}
  <button aria-expanded={Boolean(typed)} onclick={() => (typed ? (typed = undefined) : begin())}>
    Rename
  </button>
  {#if typed}
    <form class="stack" onsubmit={apply} {@attach (form) => on(form, 'keydown', closeOnEscape)}>
      <label class="field">
        Save as
        <input required spellcheck="false" bind:value={typed.name} {@attach selectStem} />
      </label>
      <!-- A site is saved straight into the folder that is chosen for it. -->
      {#if job?.kind !== 'site'}
        <label class="field">In folder <input spellcheck="false" bind:value={typed.folder} /></label>
      {/if}
      <div class="buttons"><button class="tinted">Apply</button></div>
    </form>
  {/if}
{/if}

<style>
  form {
    order: 1;
    width: 100%;
  }
</style>

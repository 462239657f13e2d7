<script lang="ts">
  import { USUAL_FOLDERS } from '../../formats/files/usual-folders';
  import type { FolderRule } from '../../model/settings';
  import { library } from '../state/library.svelte';
  import { change } from './change';

  const sorting = $state(structuredClone($state.snapshot(library.settings.sorting)));
  const store = (): Promise<void> => change({ sorting: $state.snapshot(sorting) });

  function setBy(rule: FolderRule, by: string): void {
    Object.assign(rule, { by, match: by === 'type' ? 'video' : '' });
  }

  function remove(index: number): Promise<void> {
    sorting.rules.splice(index, 1);
    return store();
  }
</script>

<h3>Folders</h3>
<!-- A box's binding has taken the value by the time that its event arrives here. -->
<div class="stack" oninput={store} onchange={store}>
  <label class="choice">
    <input type="checkbox" bind:checked={sorting.usual} />
    Sort files into Videos, Documents, Archives and so on
  </label>
  {#each sorting.rules as rule, index (rule)}
    <div class="rule" role="group" aria-label="Folder rule {index + 1}">
      <label class="field">
        By
        <select value={rule.by} onchange={({ currentTarget }) => setBy(rule, currentTarget.value)}>
          <option value="type">Type</option>
          <option value="site">Site</option>
          <option value="name">Name</option>
        </select>
      </label>
      <label class="field">
        Matching
        {#if rule.by === 'type'}
          <select bind:value={rule.match}>
            {#each Object.entries(USUAL_FOLDERS) as [kind, label] (kind)}<option value={kind}>
                {label}
              </option>{/each}
          </select>
        {:else}
          <input placeholder={rule.by === 'site' ? 'example.org' : '*.iso'} bind:value={rule.match} />
        {/if}
      </label>
      <label class="field">
        Into folder <input placeholder={'{site}/{date}'} bind:value={rule.folder} />
      </label>
      <button onclick={() => remove(index)}>Delete</button>
    </div>
    {#if !rule.match.trim() || !rule.folder.trim()}
      <p class="hint">This rule is not used until both boxes are filled in.</p>
    {/if}
  {/each}
  <div class="buttons">
    <button onclick={() => sorting.rules.push({ by: 'name', match: '', folder: '' })}>Add folder rule</button>
    <span class="hint">For new downloads. A folder may hold {'{site}, {title} and {date}'}.</span>
  </div>
</div>

<style>
  .rule {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(7rem, 1fr));
    align-items: end;
    gap: 0.5rem;

    @media (width >= 36rem) {
      grid-template-columns: 5.5rem minmax(0, 1fr) minmax(0, 1fr) auto;
    }
  }
</style>

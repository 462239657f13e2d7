<!-- @component The two ways to start: links to files, or a site to reap. -->
<script lang="ts">
  import AddForm from '../add/AddForm.svelte';
  import { view } from '../state/view.svelte';

  const TABS = { files: 'Files', reap: 'Reap site' };
  const id = $props.id();

  function move(event: KeyboardEvent): void {
    const other = view.tab === 'files' ? 'reap' : 'files';
    const next = { ArrowLeft: other, ArrowRight: other, Home: 'files', End: 'reap' }[event.key];
    if (!next) return;
    event.preventDefault();
    view.tab = next;
    document.getElementById(`${id}-${next}`)?.focus();
  }
</script>

<div class="tabs stack">
  <div role="tablist" aria-label="What to fetch">
    {#each Object.entries(TABS) as [tab, label] (tab)}
      <button
        role="tab"
        id="{id}-{tab}"
        class={view.tab === tab ? 'tinted' : 'quiet'}
        aria-selected={view.tab === tab}
        aria-controls={id}
        tabindex={view.tab === tab ? 0 : -1}
        onclick={() => (view.tab = tab)}
        onkeydown={move}
      >
        {label}
      </button>
    {/each}
  </div>
  <div role="tabpanel" {id} aria-labelledby="{id}-{view.tab}">
    {#if view.tab === 'files'}
      <AddForm />
    {:else}
      {#await import('../reap/ReapForm.svelte') then { default: ReapForm }}<ReapForm />{/await}
    {/if}
  </div>
</div>

<style>
  .tabs {
    position: relative;
    gap: 0.4rem;
  }

  [role='tablist'] {
    display: flex;
    gap: 0.25rem;
  }

  button[role='tab'] {
    padding: 0 0.6rem;
  }
</style>

<!-- @component What the popup offers for the tab that it was opened on. -->
<script lang="ts">
  import { library } from '../../../ui/state/library.svelte';
  import { openPage } from '../open-page';
  import { siteOf } from '../sites';
  import PopupVideos from './PopupVideos.svelte';
  import { changeTakeOver } from './take-over-settings';

  const { id, url }: { id: number; url: string } = $props();
  const site = $derived(siteOf(url));
  const { enabled, exceptSites } = $derived(library.settings.takeOver);
  const others = $derived(exceptSites.filter((other) => other !== site));
</script>

<section class="stack" aria-label="This tab">
  <PopupVideos {id} />
  {#if enabled}
    <label class="choice">
      <input
        type="checkbox"
        checked={!exceptSites.includes(site)}
        onchange={({ currentTarget: box }) =>
          changeTakeOver({ exceptSites: box.checked ? others : [...others, site] })}
      />
      Take over downloads on {site}
    </label>
  {/if}
  <div class="buttons">
    <button onclick={() => openPage({ pick: `${id}` })}>Pick files</button>
    <button onclick={() => openPage({ reap: url })}>Reap site</button>
    <button onclick={() => openPage({ course: `${id}` })}>Videos from the linked pages</button>
  </div>
</section>

<style>
  section {
    padding-top: 0.75rem;
    border-top: 1px solid var(--line);
  }
</style>

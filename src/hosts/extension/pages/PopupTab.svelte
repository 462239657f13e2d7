<!-- @component What the popup offers for the tab that it was opened on. -->
<script lang="ts">
  import { fileNameOf } from '../../../formats/files/file-name';
  import { hostOf } from '../../../model/link';
  import { library } from '../../../ui/state/library.svelte';
  import { openPage } from '../open-page';
  import { siteOf } from '../sites';
  import { readTab, type TabLink } from './read-tab';
  import { changeTakeOver } from './take-over-settings';

  const { id, url }: { id: number; url: string } = $props();
  const site = $derived(siteOf(url));
  const { enabled, exceptSites } = $derived(library.settings.takeOver);
  const others = $derived(exceptSites.filter((other) => other !== site));
  let playlists = $state.raw<TabLink[]>();
</script>

<section class="stack" aria-label="This tab">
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
    <button onclick={async () => ({ playlists } = await readTab(id))}>Find videos</button>
    <button onclick={() => openPage({ reap: url })}>Reap site</button>
  </div>
  {#if playlists?.length}
    <ul aria-label="Videos">
      {#each playlists as { url: link, page }, index (index)}
        <li>
          <button class="link" title={link} onclick={() => openPage({ link, page, supplied: 'yes' })}>
            {fileNameOf(link)}
          </button>
          <span class="hint">{hostOf(link)}</span>
        </li>
      {/each}
    </ul>
  {:else if playlists}
    <p class="hint" role="status">This tab has loaded no HLS playlist. Start the video, then look again.</p>
  {/if}
</section>

<style>
  section {
    padding-top: 0.75rem;
    border-top: 1px solid var(--line);
  }

  ul {
    margin: 0;
    padding-left: 1.2rem;
    overflow-wrap: anywhere;
  }
</style>

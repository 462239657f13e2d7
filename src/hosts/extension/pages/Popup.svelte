<script lang="ts">
  import { isFinished } from '../../../model/status';
  import Notices from '../../../ui/shell/Notices.svelte';
  import { library } from '../../../ui/state/library.svelte';
  import { formatCount } from '../../../text/units';
  import { openPage } from '../open-page';
  import { isWebLink } from '../sites';
  import FailedDownloads from './FailedDownloads.svelte';
  import PopupRecent from './PopupRecent.svelte';
  import PopupRow from './PopupRow.svelte';
  import PopupTab from './PopupTab.svelte';

  const MOST_ROWS = 5;

  const rows = $derived(library.rows.filter(({ state }) => !isFinished(state)));
  const tabs = chrome.tabs.query({ active: true, currentWindow: true });

  void library.open();
</script>

<main class="stack">
  <header class="buttons">
    <img src="./icon.svg" alt="" width="24" height="24" />
    <h1>KeepBytes</h1>
    <button class="tinted" onclick={() => openPage()}>Open KeepBytes</button>
  </header>
  {#if rows.length > 0}
    <ul class="stack" aria-label="Downloads">
      {#each rows.slice(0, MOST_ROWS) as row (row.key)}<PopupRow {row} />{/each}
    </ul>
    {#if rows.length > MOST_ROWS}<p class="hint">And {formatCount(rows.length - MOST_ROWS)} more.</p>{/if}
  {:else if library.loaded}
    <p class="hint">Nothing is downloading.</p>
  {/if}
  <PopupRecent />
  <FailedDownloads />
  {#await tabs then [tab]}
    {#if tab?.id !== undefined && isWebLink(tab.url)}<PopupTab id={tab.id} url={tab.url} />{/if}
  {/await}
  <Notices />
</main>

<style>
  /* It is as narrow as a phone, but not touched like one. */
  @media (pointer: fine) {
    main {
      --control: 2rem;
    }
  }

  main {
    width: 22rem;
    padding: 0.9rem;
    font-size: 0.875rem;
  }

  h1 {
    flex: 1;
    font-size: 1rem;
    font-weight: 600;
  }

  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }
</style>

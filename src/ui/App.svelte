<script lang="ts">
  import { host } from './client/host';
  import { registration } from './client/registration.svelte';
  import Views from './list/finding/Views.svelte';
  import StorageAtRisk from './saving/StorageAtRisk.svelte';
  import StorageLost from './saving/StorageLost.svelte';
  import Banners from './shell/Banners.svelte';
  import Footnotes from './shell/Footnotes.svelte';
  import Header from './shell/Header.svelte';
  import { keepFocus } from './shell/keep-focus';
  import Notices from './shell/Notices.svelte';
  import NoWorker from './shell/NoWorker.svelte';
  import QuestionDialog from './shell/QuestionDialog.svelte';
  import Workspace from './shell/Workspace.svelte';

  // Where storage cannot be used at all, the page says so in another way.
  host.storageLoss.watch().catch(() => undefined);
  $effect(() => host.storageLoss.noteUnsaved());

  const works = $derived(!host.storageLoss.underThisPage && !registration.failure);
</script>

<div class="app" {@attach keepFocus}>
  <div class="side">
    <Header />
    {#if works}<Views />{/if}
  </div>
  <main class="stack" tabindex="-1">
    {#if host.storageLoss.lost || host.storageLoss.underThisPage}<StorageLost />{/if}
    {#if host.storageLoss.underThisPage}
      <!-- The rows would claim bytes that are gone. -->
    {:else if registration.failure}
      <NoWorker why={registration.failure} />
    {:else}
      <Workspace />
      <Notices><Banners /><StorageAtRisk /></Notices>
      <QuestionDialog />
    {/if}
  </main>
  {#if works}<div class="foot"><Footnotes /></div>{/if}
</div>

<style>
  .app {
    --gutter: clamp(0.5rem, 2.5vw, 1.5rem);
    --panel: clamp(24rem, 28vw, 32rem);
    padding: 0 var(--gutter) 1rem;
  }

  main {
    gap: 0.6rem;
    max-width: 84rem;
    margin-inline: auto;
    outline: none;
  }

  @media (width >= 56rem) {
    .app {
      --side: 15rem;
      margin-left: var(--side);
      padding-top: 0.85rem;
    }

    .side {
      position: fixed;
      inset: 0 auto 0 0;
      width: var(--side);
      padding: 0.2rem 0.6rem;
      overflow-y: auto;
      border-right: 1px solid var(--line);
      background: var(--card);
    }
  }

  /* Where there is room for them under the views. */
  @media (width >= 56rem) and (height >= 44rem) {
    .side {
      padding-bottom: 14rem;
    }

    .foot {
      position: fixed;
      inset: auto auto 0 0.6rem;
      width: calc(var(--side) - 1.2rem);
      background: var(--card);
    }
  }

  @media (width >= 72rem) {
    .app:has(:global([data-panel])) {
      margin-right: var(--panel);
    }
  }
</style>

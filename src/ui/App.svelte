<script lang="ts">
  import { registration } from './client/registration.svelte';
  import StorageAtRisk from './saving/StorageAtRisk.svelte';
  import StorageLost from './saving/StorageLost.svelte';
  import Header from './shell/Header.svelte';
  import Notices from './shell/Notices.svelte';
  import NoWorker from './shell/NoWorker.svelte';
  import QuestionDialog from './shell/QuestionDialog.svelte';
  import Workspace from './shell/Workspace.svelte';
  import { host } from './client/host';

  // Where storage cannot be used at all, the page says so in another way.
  host.storageLoss.watch().catch(() => undefined);
  $effect(() => host.storageLoss.noteUnsaved());
</script>

<div class="app">
  <Header />
  <main class="stack">
    {#if host.storageLoss.lost || host.storageLoss.underThisPage}<StorageLost />{/if}
    {#if host.storageLoss.underThisPage}
      <!-- The rows would claim bytes that are gone. -->
    {:else if registration.failure}
      <NoWorker why={registration.failure} />
    {:else}
      <StorageAtRisk />
      <Workspace />
      <Notices />
      <QuestionDialog />
    {/if}
  </main>
</div>

<style>
  .app {
    max-width: 54rem;
    margin: 0 auto;
    padding: 0 clamp(0.75rem, 3vw, 1.5rem) 3rem;
  }
</style>

<script lang="ts">
  import { registration } from './client/registration.svelte';
  import Header from './shell/Header.svelte';
  import Notices from './shell/Notices.svelte';
  import NoWorker from './shell/NoWorker.svelte';
  import QuestionDialog from './shell/QuestionDialog.svelte';
  import Workspace from './shell/Workspace.svelte';
</script>

<div class="app">
  <Header />
  <main class="stack">
    {#if registration.failure}
      <NoWorker why={registration.failure} />
    {:else}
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

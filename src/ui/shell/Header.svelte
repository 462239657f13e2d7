<script lang="ts">
  import CircleQuestionMark from '@lucide/svelte/icons/circle-question-mark';
  import SettingsIcon from '@lucide/svelte/icons/settings';
  import { registration } from '../client/registration.svelte';
  import { install } from '../state/install.svelte';
  import { view } from '../state/view.svelte';
</script>

<header>
  <img src="./icon.svg" alt="" width="28" height="28" />
  <h1>KeepBytes</h1>
  {#if install.offered}<button class="quiet" onclick={() => install.ask()}>Install</button>{/if}
  {#if !registration.failure}
    <button class="quiet icon" aria-label="Help" title="Help" onclick={() => (view.helpOpen = true)}>
      <CircleQuestionMark />
    </button>
    <button
      class="quiet icon"
      aria-label="Settings"
      title="Settings"
      onclick={() => (view.settingsOpen = true)}
    >
      <SettingsIcon />
    </button>
  {/if}
</header>

<style>
  header {
    display: flex;
    align-items: center;
    gap: 0.6rem;
    padding-block: 1.1rem 1.5rem;
  }

  h1 {
    flex: 1;
    font-size: 1.0625rem;
    font-weight: 600;
    letter-spacing: -0.01em;
  }
</style>

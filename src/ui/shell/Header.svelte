<script lang="ts">
  import CircleQuestionMark from '@lucide/svelte/icons/circle-question-mark';
  import SettingsIcon from '@lucide/svelte/icons/settings';
  import { registration } from '../client/registration.svelte';
  import { view } from '../state/view.svelte';
</script>

<header>
  <img src="./icon.svg" alt="" width="28" height="28" />
  <h1>KeepBytes</h1>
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
    padding: 0.25rem 0 0.25rem 0.35rem;

    @media (width >= 56rem) {
      --control: 2rem;
      padding-block: 0.75rem 1rem;
    }
  }

  h1 {
    flex: 1;
    margin-inline-start: 0.5rem;
    font-size: 1rem;
    font-weight: 600;
    letter-spacing: -0.01em;
  }
</style>

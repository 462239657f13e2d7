<script lang="ts">
  import { host } from '../client/host';
  import HostSettings from '../hosts/HostSettings.svelte';
  import Modal from '../shell/Modal.svelte';
  import { view } from '../state/view.svelte';
  import LinkSettings from './LinkSettings.svelte';
  import { settingsForms } from './open-forms';
  import QueueSettings from './QueueSettings.svelte';
  import SortingSettings from './SortingSettings.svelte';
  import StorageSettings from './StorageSettings.svelte';

  const SECTIONS = [
    ...(host.Settings ? [host.Settings] : []),
    QueueSettings,
    SortingSettings,
    StorageSettings,
    HostSettings,
    LinkSettings,
  ];
</script>

<Modal title="Settings" closable onclose={() => settingsForms.saveThen(() => (view.settingsOpen = false))}>
  {#each SECTIONS as Section (Section)}
    <section class="stack"><Section /></section>
  {/each}
</Modal>

<style>
  section {
    padding-block: 0.9rem 0.25rem;
    border-top: 1px solid var(--line);
    font-size: 0.875rem;

    & :global(.choice) {
      min-height: calc(var(--control) - 0.25rem);
      line-height: 1.3;
    }
  }
</style>

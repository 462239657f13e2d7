<script lang="ts">
  import { library } from '../state/library.svelte';
  import { change } from './change';
  import CountField from './CountField.svelte';
  import HoursField from './HoursField.svelte';
  import SpeedField from './SpeedField.svelte';

  const SWITCHES = [
    ['findChecksums', 'Look for a checksum file beside large files'],
    ['keepAwake', 'Keep the screen awake while downloading'],
  ] as const;

  const settings = $derived(library.settings);
</script>

<h3>Queue</h3>
<div class="pairs">
  <CountField
    label="Downloads at once"
    value={settings.downloadsAtOnce}
    max={32}
    onchange={(downloadsAtOnce) => change({ downloadsAtOnce })}
  />
  <CountField
    label="Connections per host"
    value={settings.connectionsPerHost}
    max={16}
    onchange={(connectionsPerHost) => change({ connectionsPerHost })}
  />
  <SpeedField
    label="Total speed limit"
    bytesPerSecond={settings.totalSpeedLimit}
    onchange={(totalSpeedLimit) => change({ totalSpeedLimit })}
  />
  <SpeedField
    label="Limit per download"
    bytesPerSecond={settings.downloadSpeedLimit}
    onchange={(downloadSpeedLimit) => change({ downloadSpeedLimit })}
  />
</div>
<div>
  <HoursField />
  {#each SWITCHES as [name, label] (name)}
    <label class="choice">
      <input
        type="checkbox"
        checked={settings[name]}
        onchange={({ currentTarget }) => change({ [name]: currentTarget.checked })}
      />
      {label}
    </label>
  {/each}
</div>

<style>
  .pairs {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(14rem, 100%), 1fr));
    gap: 0.75rem;
  }
</style>

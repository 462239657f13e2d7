<script lang="ts">
  import { host } from '../client/host';
  import { library } from '../state/library.svelte';
  import { change } from './change';
  import HoursField from './HoursField.svelte';
  import NoticeSettings from './NoticeSettings.svelte';
  import NumberField from './NumberField.svelte';
  import SpeedField from './SpeedField.svelte';

  const COUNTS = [
    ['downloadsAtOnce', 'Downloads at once', 32],
    ['connectionsPerHost', 'Connections per host', 64],
  ] as const;
  const knowsConnection = 'type' in ((navigator as { connection?: object }).connection ?? {});
  const SWITCHES = [
    ...(knowsConnection ? ([['onlyOnWifi', 'Only on Wi-Fi']] as const) : []),
    ['findChecksums', 'Look for a checksum file beside large files'],
    ['keepAwake', 'Keep the screen awake while downloading'],
    ...(host.streams && host.needsTab
      ? ([['saveLargeWhenDone', 'Save large files when done, to the browser’s downloads']] as const)
      : []),
  ] as const;

  const settings = $derived(library.settings);
</script>

<h3>Queue</h3>
<div class="pairs">
  {#each COUNTS as [name, label, most] (name)}
    <NumberField
      {label}
      text={String(settings[name])}
      advice="Type a whole number from 1 to {most}."
      parse={(text) => (/^ *\d+ *$/.test(text) && +text >= 1 && +text <= most ? +text : undefined)}
      onchange={(count) => change({ [name]: count })}
    />
  {/each}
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
<NoticeSettings />

<style>
  .pairs {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(14rem, 100%), 1fr));
    gap: 0.75rem;
  }
</style>

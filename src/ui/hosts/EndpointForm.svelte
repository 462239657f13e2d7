<script lang="ts">
  import { DEFAULT_SETTINGS, type Settings } from '../../model/settings';
  import { change } from '../settings/change';
  import { library } from '../state/library.svelte';
  import CheckedForm from './CheckedForm.svelte';
  import { endpointOf } from './endpoint';

  type Name = keyof Settings['endpoints'] | 'relay';

  const LABELS: Record<Name, string> = {
    huggingFace: 'Hugging Face',
    gitHub: 'GitHub API',
    zenodo: 'Zenodo',
    archiveOrg: 'Internet Archive',
    relay: 'Local relay, for a hosted app',
  };
  const NAMES = Object.keys(LABELS) as Name[];

  const addressesIn = ({ endpoints, relayAddress }: Settings): Record<Name, string> => ({
    ...endpoints,
    relay: relayAddress,
  });
  const defaults = addressesIn(DEFAULT_SETTINGS);
  const fields = $state(addressesIn(library.settings));

  async function save(): Promise<void> {
    for (const name of NAMES) fields[name] = endpointOf(fields[name].trim() || defaults[name]);
    const { relay, ...endpoints } = $state.snapshot(fields);
    await change({ endpoints, relayAddress: new URL(relay).origin });
  }
</script>

<CheckedForm label="Save endpoints" {save}>
  {#each NAMES as name (name)}
    <label class="field">
      {LABELS[name]}
      <input bind:value={fields[name]} placeholder={defaults[name]} autocapitalize="off" spellcheck="false" />
    </label>
  {/each}
</CheckedForm>

<script lang="ts">
  import { change } from '../settings/change';
  import { library } from '../state/library.svelte';
  import CheckedForm from './CheckedForm.svelte';
  import { endpointOf } from './endpoint';

  const BOXES = [
    { name: 'endpoint', label: 'S3 endpoint', placeholder: 'Amazon S3', type: 'text' },
    { name: 'region', label: 'Region', placeholder: 'Found by itself', type: 'text' },
    { name: 'accessKeyId', label: 'Access key ID', placeholder: 'None: public buckets', type: 'text' },
    { name: 'secretAccessKey', label: 'Secret access key', placeholder: '', type: 'password' },
    { name: 'sessionToken', label: 'Session token', placeholder: 'For temporary keys', type: 'password' },
  ] as const;

  const { retry }: { retry?(): Promise<unknown> } = $props();
  const fields = $state({ ...library.settings.s3 });

  async function save(): Promise<void> {
    for (const { name } of BOXES) fields[name] = fields[name].trim();
    if (!fields.accessKeyId !== !fields.secretAccessKey)
      throw new Error('Give both the key ID and the secret key, or neither.');
    if (!/^[\w-]*$/.test(fields.region)) throw new Error('A region is a short code, such as eu-west-1.');
    fields.endpoint &&= endpointOf(fields.endpoint);
    await change({ s3: $state.snapshot(fields) });
    await retry?.();
  }
</script>

<CheckedForm label="Save S3 settings" {save}>
  {#each BOXES as { name, label, placeholder, type } (name)}
    <label class="field">
      {label}
      <input
        {type}
        {placeholder}
        bind:value={fields[name]}
        autocomplete={type === 'password' ? 'new-password' : 'off'}
        autocapitalize="off"
        spellcheck="false"
      />
    </label>
  {/each}
</CheckedForm>

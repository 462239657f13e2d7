<!-- @component The form that clears a problem with a host, where there is one. -->
<script lang="ts">
  import type { Problem } from '../../model/problem';
  import { explain } from '../words/problems';

  const { problem, retry }: { problem: Problem; retry(): Promise<unknown> } = $props();
  const form = $derived(explain(problem).form);
  // A string, so that news of the same problem does not rebuild a form that is being filled in.
  const origin = $derived(
    'origin' in problem ? problem.origin : ('unpaired' in problem && problem.unpaired) || '',
  );
</script>

{#if form === 'login'}
  {#await import('./LoginForm.svelte') then { default: LoginForm }}
    <LoginForm origin={new URL(origin)} {retry} />
  {/await}
{:else if form === 's3-keys'}
  {#await import('./S3Form.svelte') then { default: S3Form }}<S3Form {retry} />{/await}
{:else if form === 'pairing'}
  {#await import('./PairingForm.svelte') then { default: PairingForm }}<PairingForm
      {origin}
      {retry}
    />{/await}
{:else if form === 'relay'}
  {#await import('./RelayCheck.svelte') then { default: RelayCheck }}<RelayCheck {retry} />{/await}
{/if}

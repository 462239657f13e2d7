<!-- @component The form that clears a problem with a host, where there is one. -->
<script lang="ts">
  import type { Problem } from '../../model/problem';
  import { explain } from '../words/problems';

  interface Props {
    problem: Problem;
    /** The addresses that were being fetched. */
    links?: string[];
    retry(): Promise<unknown>;
  }

  const { problem, links = [], retry }: Props = $props();
  const form = $derived(explain(problem).form);
  // A string, so that news of the same problem does not rebuild a form that is being filled in.
  const origin = $derived.by(() => {
    if (problem.kind !== 'login-needed' && problem.kind !== 'gated') return '';
    const link = links.map((address) => new URL(address)).find(({ host }) => host === problem.host);
    return problem.origin ?? `${link?.protocol ?? 'https:'}//${problem.host}`;
  });
</script>

{#if form === 'login'}
  {#await import('./LoginForm.svelte') then { default: LoginForm }}
    <LoginForm origin={new URL(origin)} {retry} />
  {/await}
{:else if form === 's3-keys'}
  {#await import('./S3Form.svelte') then { default: S3Form }}<S3Form {retry} />{/await}
{:else if form === 'relay'}
  {#await import('./RelayCheck.svelte') then { default: RelayCheck }}<RelayCheck {retry} />{/await}
{/if}

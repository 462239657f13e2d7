<!-- @component A reap's broken links, with a way to sign in where that is what they lack. -->
<script lang="ts">
  import type { ListedAddress } from '../../app/interface/sites';
  import { send } from '../client/send';
  import type { SiteGroup } from '../../model/jobs/group';
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import AddressList from './AddressList.svelte';
  import BrowserLoginButton from './BrowserLoginButton.svelte';
  import { failureOf, mayWantLogin } from './words';

  const {
    group,
    addresses,
    unchecked,
  }: { group: SiteGroup; addresses: ListedAddress[]; unchecked?: string } = $props();
  const logins = $derived(
    new Map(
      addresses.flatMap(({ problem }) =>
        problem?.kind === 'login-needed' ? [[problem.origin, problem]] : [],
      ),
    ),
  );
</script>

<AddressList title="Broken links" {addresses}>
  {#if unchecked}<p class="hint">{unchecked}</p>{/if}
  <div class="buttons">
    <button onclick={() => send('exportBrokenLinks', { id: group.id, describe: failureOf })}>
      Export as CSV
    </button>
    {#if addresses.some(({ problem }) => problem && mayWantLogin(problem))}
      <BrowserLoginButton {group} />
    {/if}
  </div>
  {#each logins as [origin, problem] (origin)}
    <ProblemNote
      {problem}
      calm
      retry={async () => void (await send('refresh', { id: group.id, fast: true }))}
    />
  {/each}
</AddressList>

<!-- @component A reap's broken links, with a way to sign in where that is what they lack. -->
<script lang="ts">
  import { csvOf } from '../../formats/lists/tables/csv';
  import { safeName } from '../../formats/files/file-name';
  import type { SiteGroup } from '../../model/jobs/group';
  import { handToBrowser } from '../saving/destinations';
  import ProblemNote from '../list/ProblemNote.svelte';
  import AddressList from './AddressList.svelte';
  import { brokenLinksTable, type ListedAddress } from './broken-links';
  import BrowserLoginButton from './BrowserLoginButton.svelte';
  import { reapAgain } from './start-reap';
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

  function exportCsv(): void {
    handToBrowser(csvOf(brokenLinksTable(addresses, failureOf)), safeName(`${group.name} broken links.csv`));
  }
</script>

<AddressList title="Broken links" {addresses}>
  {#if unchecked}<p class="hint">{unchecked}</p>{/if}
  <div class="buttons">
    <button onclick={exportCsv}>Export as CSV</button>
    {#if addresses.some(({ problem }) => problem && mayWantLogin(problem))}
      <BrowserLoginButton {group} />
    {/if}
  </div>
  {#each logins as [origin, problem] (origin)}
    <ProblemNote {problem} calm retry={() => reapAgain(group.id, { fast: true })} />
  {/each}
</AddressList>

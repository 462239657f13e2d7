<!-- @component A reap's broken links, with a way to sign in where that is what they lack. -->
<script lang="ts">
  import { csvOf } from '../../formats/csv';
  import { safeName } from '../../formats/file-name';
  import { linkToShare, textToShare } from '../../formats/link-secrets';
  import type { Group } from '../../model/group';
  import { handToBrowser } from '../../save/pickers';
  import ProblemNote from '../list/ProblemNote.svelte';
  import AddressList from './AddressList.svelte';
  import type { ListedAddress } from './broken-links';
  import { refreshReap } from './start-reap';
  import { failureOf } from './words';

  const { group, addresses }: { group: Group; addresses: ListedAddress[] } = $props();
  const logins = $derived(
    new Map(
      addresses.flatMap(({ problem }) =>
        problem?.kind === 'login-needed' ? [[problem.origin, problem]] : [],
      ),
    ),
  );

  function exportCsv(): void {
    const rows = addresses.flatMap(({ url, problem, linkedFrom }) => {
      const cause = problem ? textToShare(failureOf(problem)) : '';
      const pages = linkedFrom.length > 0 ? linkedFrom.map(linkToShare) : [''];
      return pages.map((page) => [linkToShare(url), cause, page]);
    });
    handToBrowser(
      csvOf([['link', 'cause', 'linked from'], ...rows]),
      safeName(`${group.name} broken links.csv`),
    );
  }
</script>

<AddressList title="Broken links" {addresses}>
  <div class="buttons"><button onclick={exportCsv}>Export as CSV</button></div>
  {#each logins as [origin, problem] (origin)}
    <ProblemNote {problem} calm retry={() => refreshReap(group.id, true)} />
  {/each}
</AddressList>

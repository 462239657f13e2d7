<!-- @component A reap's broken links, with a way to sign in where that is what they lack. -->
<script lang="ts">
  import type { Group } from '../../model/group';
  import ProblemNote from '../list/ProblemNote.svelte';
  import AddressList from './AddressList.svelte';
  import type { ListedAddress } from './broken-links';
  import { refreshReap } from './start-reap';

  const { group, addresses }: { group: Group; addresses: ListedAddress[] } = $props();
  const logins = $derived(
    new Map(
      addresses.flatMap(({ problem }) =>
        problem?.kind === 'login-needed' ? [[problem.origin, problem]] : [],
      ),
    ),
  );
</script>

<AddressList title="Broken links" {addresses}>
  {#each logins as [origin, problem] (origin)}
    <ProblemNote {problem} calm retry={() => refreshReap(group.id, true)} />
  {/each}
</AddressList>

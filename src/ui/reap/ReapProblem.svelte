<!-- @component Why a reap waits or has stopped, with the ways on that a reap has. -->
<script lang="ts">
  import type { Problem } from '../../model/problem';
  import type { SiteGroup } from '../../model/jobs/group';
  import { send } from '../client/send';
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import { formatCount } from '../../text/units';
  import BrowserLoginButton from './BrowserLoginButton.svelte';
  import { mayWantLogin, stopText } from './words';

  const MORE_ADDRESSES = 10;

  const { group, problem }: { group: SiteGroup; problem: Problem } = $props();
  const { id, status } = $derived(group);
  const higher = $derived('limit' in problem ? MORE_ADDRESSES * problem.limit : 0);
  const retry = (): Promise<void> => send('resume', { targets: { groups: [id] } });
</script>

<ProblemNote {problem} {retry} calm={status.state !== 'blocked'} text={stopText(problem, status.state)}>
  {#if status.state === 'waiting'}<button onclick={retry}>Try now</button>{/if}
  {#if problem.kind === 'site-shrunk'}
    <button onclick={() => send('refresh', { id, acceptsLoss: true })}>Take the site as it is now</button>
  {:else if problem.kind === 'address-limit'}
    <button
      onclick={() =>
        send('refresh', {
          id,
          fast: true,
          options: problem.of ? { maxQueries: higher } : { maxAddresses: higher },
        })}
    >
      Go on to {formatCount(higher)}
    </button>
  {/if}
  {#if mayWantLogin(problem)}<BrowserLoginButton {group} />{/if}
</ProblemNote>

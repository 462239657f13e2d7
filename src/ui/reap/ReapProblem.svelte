<!-- @component Why a reap waits or has stopped, with the ways on that a reap has. -->
<script lang="ts">
  import type { Problem } from '../../model/problem';
  import type { Crawl } from '../../model/jobs/reap';
  import { send } from '../client/send';
  import ProblemNote from '../list/ProblemNote.svelte';
  import { formatCount } from '../../text/units';
  import BrowserLoginButton from './BrowserLoginButton.svelte';
  import { reapAgain } from './start-reap';
  import { mayWantLogin, stopText } from './words';

  const MORE_ADDRESSES = 10;

  const { id, crawl, problem }: { id: string; crawl: Crawl; problem: Problem } = $props();
  const maxAddresses = $derived('limit' in problem ? MORE_ADDRESSES * problem.limit : 0);
  const retry = (): Promise<void> => send('resume', { targets: { groups: [id] } });
</script>

<ProblemNote {problem} {retry} calm={crawl.state !== 'blocked'} text={stopText(problem, crawl.state)}>
  {#if crawl.state === 'waiting'}<button onclick={retry}>Try now</button>{/if}
  {#if problem.kind === 'site-shrunk'}
    <button onclick={() => reapAgain(id, { acceptsLoss: true })}>Take the site as it is now</button>
  {:else if problem.kind === 'address-limit'}
    <button onclick={() => reapAgain(id, { fast: true }, { maxAddresses })}>
      Go on to {formatCount(maxAddresses)}
    </button>
  {/if}
  {#if mayWantLogin(problem)}<BrowserLoginButton {id} {crawl} />{/if}
</ProblemNote>

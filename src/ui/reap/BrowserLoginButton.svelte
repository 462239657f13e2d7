<!-- @component Runs a reap again with the browser's login, where there is one and the reap went without it. -->
<script lang="ts">
  import type { Crawl } from '../../model/jobs/reap';
  import { host } from '../client/host';
  import { reapAgain } from './start-reap';

  const { id, crawl }: { id: string; crawl?: Crawl } = $props();
</script>

{#if host.hasBrowserLogin && !crawl?.hasBrowserLogin}
  <button onclick={() => reapAgain(id, {}, { browserLogin: true })}>Use this browser’s login</button>
{/if}

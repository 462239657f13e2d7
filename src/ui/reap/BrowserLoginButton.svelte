<!-- @component Runs a reap again with the browser's login, where there is one and the reap went without it. -->
<script lang="ts">
  import type { SiteGroup } from '../../model/jobs/group';
  import { host } from '../client/host';
  import { reapAgain } from './start-reap';

  const { group }: { group: SiteGroup } = $props();
</script>

{#if host.hasBrowserLogin && !group.selection.browserLogin}
  <button onclick={() => reapAgain(group.id, {}, { browserLogin: true })}>Use this browser’s login</button>
{/if}

<!-- @component Runs a reap again with the browser's login, where there is one and the reap went without it. -->
<script lang="ts">
  import type { SiteGroup } from '../../model/jobs/group';
  import { send } from '../client/send';
  import { host } from '../client/host';

  const { group }: { group: SiteGroup } = $props();
</script>

{#if host.hasBrowserLogin && !group.selection.browserLogin}
  <button onclick={() => send('refresh', { id: group.id, options: { browserLogin: true } })}>
    Use this browser’s login
  </button>
{/if}

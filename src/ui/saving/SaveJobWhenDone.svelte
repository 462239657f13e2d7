<!-- @component Offers a save that follows a job's download. -->
<script lang="ts">
  import type { Group } from '../../model/jobs/group';
  import { send } from '../client/send';

  const { group }: { group: Group } = $props();
</script>

{#if !group.saveWhenDone}
  <button class="quiet" onclick={() => send('saveJobWhenDone', { id: group.id, isAsked: true })}>
    Save when done
  </button>
{/if}

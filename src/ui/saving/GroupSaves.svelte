<!-- @component The ways to save a group. Where saving is its next step, the row has the best one and Details the other. -->
<script lang="ts">
  import { stateOfGroup, type Group } from '../../model/jobs/group';
  import { folders } from './folders.svelte';
  import { saveJob } from './save';

  const LABELS = { folder: 'Save to folder', zip: 'Save as ZIP' };

  interface Props {
    group: Group;
    isNext: boolean;
    inDetails?: boolean;
    adjustLinks?: boolean;
  }

  const { group, isNext, inDetails, adjustLinks }: Props = $props();
  const ways = $derived(folders.state.canPickFolder ? (['folder', 'zip'] as const) : (['zip'] as const));
  const inRow = $derived(Number(isNext));
</script>

{#each inDetails ? ways.slice(inRow) : ways.slice(0, inRow) as to (to)}
  <button
    class={{ tinted: !inDetails && stateOfGroup(group) === 'complete' }}
    onclick={() => saveJob(group, { to, adjustLinks })}
  >
    {LABELS[to]}
  </button>
{/each}

<!-- @component The files that were picked from a ZIP. -->
<script lang="ts">
  import { folderFor } from '../../app/interface/saving';
  import { sizeOf } from '../../lib/range';
  import { hasAllSegments, type ArchiveGroup } from '../../model/jobs/group';
  import { seenFrom } from '../../model/sharing';
  import { counted } from '../../text/units';
  import type { Download } from '../../model/download';
  import { query } from '../client/send';
  import DownloadProblem from '../list/problems/DownloadProblem.svelte';
  import GroupMap from '../list/row/GroupMap.svelte';
  import ReplaceLink from '../list/problems/ReplaceLink.svelte';
  import RowFrame from '../list/row/RowFrame.svelte';
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import { folders } from '../saving/folders.svelte';
  import { saveJob } from '../saving/save';
  import GroupSaves from '../saving/GroupSaves.svelte';
  import { library } from '../state/library.svelte';
  import { rowOfGroup } from '../state/row';
  import { view } from '../state/view.svelte';
  import { progressWords } from '../words/status';
  import { looking } from './looking.svelte';

  const { group }: { group: ArchiveGroup } = $props();
  const id = $derived(group.id);
  const key = $derived(group.link.url);
  const row = $derived(rowOfGroup(group));
  const finished = $derived(hasAllSegments(group));
  const { problem } = $derived(group.status);
  const { stored, total } = $derived(group.tally);
  const words = $derived([
    counted(sizeOf(group.selection.members), 'file'),
    ...(finished ? [] : progressWords(stored, total, library.speedOfGroup(id))),
  ]);
  let archive = $state.raw<Download>();
  const seen = $derived(archive && !finished ? seenFrom(id, archive) : undefined);

  $effect(() => {
    void query('filesOfJob', { id }).then(([file]) => (archive ??= file?.download));
    return library.onNews(({ downloads }) => (archive = downloads.find((one) => one.key === key) ?? archive));
  });
</script>

{#snippet lookInside()}<button onclick={() => (looking.key = key)}>Look inside</button>{/snippet}

<RowFrame size={group.size} {row} {words} resumable={row.state === 'paused' || row.state === 'blocked'}>
  {#snippet map()}<GroupMap {group} />{/snippet}
  {#snippet buttons()}
    {#if finished}
      <GroupSaves {group} isNext={row.state !== 'saved'} />
    {:else if folders.state.canPickFolder && !problem && !folderFor(folders.state.folders, id)}
      <button class="quiet" onclick={() => saveJob(group, { to: 'folder' })}>Save to folder</button>
    {/if}
    {#if problem}{@render lookInside()}{/if}
  {/snippet}
  {#snippet more()}
    {#if finished}<GroupSaves {group} isNext={row.state !== 'saved'} inDetails />{/if}
    {#if !problem}{@render lookInside()}{/if}
  {/snippet}
  {#snippet notes()}
    {#if problem}<ProblemNote {problem} />
    {:else if seen?.status.problem}<DownloadProblem download={seen} problem={seen.status.problem} />{/if}
    {#if view.replacing === key && !archive?.listed}<ReplaceLink {key} group={id} />{/if}
  {/snippet}
  {#snippet details()}
    <p class="hint">From {archive?.name}. Each file is unpacked and checked as it is saved.</p>
    {#if row.state === 'saved' && group.savedIn}<p class="hint">Saved in “{group.savedIn}”.</p>{/if}
  {/snippet}
</RowFrame>

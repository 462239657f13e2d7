<script lang="ts">
  import { maskedOf } from '../../model/link';
  import type { VideoGroup } from '../../model/jobs/group';
  import { isFinished } from '../../model/status';
  import { host } from '../client/host';
  import { query, send } from '../client/send';
  import QueuePlace from '../details/QueuePlace.svelte';
  import GroupMap from '../list/row/GroupMap.svelte';
  import { startVideoOver } from '../list/actions/discard';
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import ReplaceLink from '../list/problems/ReplaceLink.svelte';
  import RowFrame from '../list/row/RowFrame.svelte';
  import PlayButton from '../play/PlayButton.svelte';
  import { saveJob } from '../saving/save';
  import SaveJobWhenDone from '../saving/SaveJobWhenDone.svelte';
  import { proofOfGroup } from '../state/counts';
  import { library } from '../state/library.svelte';
  import { expectedSizeOf } from '../state/progress';
  import { rowOfGroup } from '../state/row';
  import { view } from '../state/view.svelte';
  import { isFreed } from '../../model/download';
  import { startWords } from '../words/outlook';
  import { progressWords } from '../words/status';
  import { counted, formatCount, formatDuration } from '../../text/units';
  import { qualityWords } from '../../text/video';
  import VideoNotes from './VideoNotes.svelte';
  import WhenDoneHint from '../saving/WhenDoneHint.svelte';

  const { group }: { group: VideoGroup } = $props();
  const { id, video } = $derived(group);
  const { files, stored, states } = $derived(group.tally);
  const row = $derived(rowOfGroup(group));
  const problem = $derived(['waiting', 'blocked'].includes(row.state) ? group.status.problem : undefined);
  const canSaveAnyway = $derived(
    video.survey &&
      problem?.kind !== 'changed' &&
      (row.state === 'blocked' || problem?.kind === 'server-error'),
  );
  const words = $derived(
    isFinished(row.state)
      ? [`${formatDuration(video.seconds * 1000)} long`]
      : [
          ...(problem?.kind === 'outside-hours' ? startWords(library.settings.hours) : []),
          `${formatCount(states.complete ?? 0)} of ${counted(files, 'part')}`,
          ...progressWords(stored, expectedSizeOf(group) || undefined, library.speedOfGroup(group.id)),
        ],
  );

  const mayFollow = $derived(
    host.streams && !host.savesItself && !isFinished(row.state) && row.state !== 'blocked',
  );

  let isKept = $state(false);
  $effect(() => {
    isKept = false;
    if (row.state === 'saved')
      void query('filesOfJob', { id }).then(
        (all) => (isKept = !all.some(({ download }) => isFreed(download))),
      );
  });

  const resume = (): Promise<void> => send('resume', { targets: { groups: [id] } });
</script>

{#snippet steps()}
  <button onclick={() => (view.replacing = id)}>Replace link</button>
  <button onclick={() => startVideoOver(group)}>Start over</button>
{/snippet}

<RowFrame
  {row}
  words={[...qualityWords(video), ...words]}
  page={video.page}
  size={stored}
  proof={proofOfGroup(group)}
  autoSaving={(host.savesItself || Boolean(group.saveWhenDone)) && row.state === 'complete'}
  resumable={row.state === 'paused' || row.state === 'blocked'}
>
  {#snippet map()}<GroupMap {group} />{/snippet}
  {#snippet offers()}
    {#if row.state !== 'saved' || isKept}<PlayButton record={group} />{/if}
    {#if mayFollow}<SaveJobWhenDone {group} />{/if}
  {/snippet}
  {#snippet buttons()}
    {#if row.state === 'complete' && !host.savesItself}
      <button class="tinted" onclick={() => saveJob(group, { to: 'file' })}>Save</button>
    {/if}
  {/snippet}
  {#snippet more()}
    {#if video.hasChoices}<button onclick={() => send('chooseVideoAgain', { id })}>
        Another quality
      </button>{/if}
    {#if isKept}<button onclick={() => saveJob(group, { to: 'file' })}>Save</button>{/if}
    {#if row.state === 'saved'}<button onclick={() => startVideoOver(group)}>Download again</button>{/if}
  {/snippet}
  {#snippet notes()}
    {#if mayFollow && group.saveWhenDone}
      <WhenDoneHint />
    {/if}
    {#if problem}
      {#if group.heldAt}<p class="hint">Held up at <bdi>{group.heldAt}</bdi></p>{/if}
      <ProblemNote
        {problem}
        offered={['replace-link', 'start-over']}
        retry={resume}
        calm={row.state === 'waiting'}
      >
        {#if row.state === 'waiting'}<button onclick={resume}>Try now</button>{/if}
        {@render steps()}
        {#if canSaveAnyway}
          <button onclick={() => saveJob(group, { to: 'file' })}>Save anyway</button>
        {/if}
      </ProblemNote>
    {/if}
    {#if video.leftOut && (canSaveAnyway || !video.survey || isFinished(row.state))}<VideoNotes
        notes={video.leftOut}
      />{/if}
    {#if view.replacing === id}
      <ReplaceLink key={id} use={(link) => send('replaceVideoLink', { id, link })} />
    {/if}
  {/snippet}
  {#snippet details()}
    {#if isKept}<p class="hint">
        The stored copy stays until you remove it. Check the saved file first.
      </p>{/if}
    <code>{maskedOf(group.link.url)}</code>
    <div class="buttons">
      {#if !problem}{@render steps()}{/if}
      <QueuePlace {row} />
    </div>
  {/snippet}
</RowFrame>

<style>
  code {
    color: var(--muted);
  }
</style>

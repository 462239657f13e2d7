<script lang="ts">
  import type { Group } from '../../../model/jobs/group';
  import { query, send } from '../../client/send';
  import { isFinished, WORKING_STATES } from '../../../model/status';
  import { seenFrom } from '../../../model/sharing';
  import { startOver } from '../actions/discard';
  import { host } from '../../client/host';
  import { folders } from '../../saving/folders.svelte';
  import { proofOfGroup } from '../../state/counts';
  import { library } from '../../state/library.svelte';
  import { notices } from '../../state/notices.svelte';
  import { expectedSizeOf } from '../../state/progress';
  import { rowOfGroup } from '../../state/row';
  import { view } from '../../state/view.svelte';
  import { startWords } from '../../words/outlook';
  import { progressWords } from '../../words/status';
  import { counted, formatCount } from '../../../text/units';
  import GroupSaves from '../../saving/GroupSaves.svelte';
  import SaveJobWhenDone from '../../saving/SaveJobWhenDone.svelte';
  import GroupMap from './GroupMap.svelte';
  import RowFrame from './RowFrame.svelte';
  import WhenDoneHint from '../../saving/WhenDoneHint.svelte';

  const { group }: { group: Group } = $props();
  const { files, stored, states } = $derived(group.tally);
  const { complete = 0, saved = 0, blocked = 0, waiting = 0 } = $derived(states);
  const row = $derived(rowOfGroup(group));
  const folder = $derived(folders.of(group.id));
  const proof = $derived(proofOfGroup(group));
  const blocking = $derived(folders.state.inTheWay.has(group.id));
  /** Its last step is to tidy the folder and compare it with the list. */
  let unsettled = $state(false);
  let place = $state<string>();
  const autoSaving = $derived(
    row.state === 'saved'
      ? folder?.granted && unsettled
      : row.state === 'complete' &&
          (host.savesItself || (folder?.granted && !folders.state.stuck && !blocking)),
  );

  $effect(() => {
    if (row.state !== 'saved') unsettled = true;
  });

  const offersSaving = $derived(!host.savesItself || blocked > 0);
  // A folder that is chosen early takes each file as it finishes.
  const savingIsNext = $derived(
    row.state === 'complete' ||
      (row.state !== 'saved' && folders.state.canPickFolder && !folder && !group.saveWhenDone),
  );

  const mayFollow = $derived(
    host.streams &&
      !host.savesItself &&
      !folder &&
      !saved &&
      !isFinished(row.state) &&
      row.state !== 'blocked',
  );

  const words = $derived([
    ...(row.state === 'waiting' ? startWords(library.settings.hours) : []),
    ...(isFinished(row.state)
      ? [counted(files, 'file')]
      : [
          `${formatCount(complete + saved)} of ${counted(files, 'file')}`,
          ...progressWords(stored, expectedSizeOf(group) || undefined, library.speedOfGroup(group.id)),
        ]),
    ...(saved > 0 && saved < files ? [`${formatCount(saved)} saved`] : []),
  ]);

  async function downloadAgain(): Promise<void> {
    const { id } = group;
    const members = await query('filesOfJob', { id });
    const byKey = new Map(members.map(({ download }) => [download.key, seenFrom(id, download)]));
    await startOver([...byKey.values()]);
  }

  let refreshing = $state(false);

  async function refresh(): Promise<void> {
    if (refreshing) return;
    refreshing = true;
    const { id, name } = group;
    const isDone = await send('refresh', { id }).finally(() => (refreshing = false));
    if (isDone)
      notices.show({ text: `“${name}” was listed again. Whatever is new or changed is being fetched.` });
  }
</script>

<RowFrame
  size={stored}
  place={row.state === 'saved' ? place : undefined}
  {row}
  {proof}
  {words}
  {autoSaving}
  resumable={row.state === 'paused' || row.state === 'blocked'}
>
  {#snippet map()}<GroupMap {group} />{/snippet}
  {#snippet buttons()}
    {#if mayFollow}<SaveJobWhenDone {group} />{/if}
    {#if offersSaving}<GroupSaves {group} isNext={savingIsNext} />{/if}
  {/snippet}
  {#snippet more()}
    {#if offersSaving}<GroupSaves {group} isNext={savingIsNext} inDetails />{/if}
    {#if !WORKING_STATES.includes(row.state)}
      <button aria-busy={refreshing} onclick={refresh}>Refresh</button>
    {/if}
    {#if row.state === 'saved'}<button onclick={downloadAgain}>Download again</button>{/if}
  {/snippet}
  {#snippet notes()}
    {#if mayFollow && group.saveWhenDone}
      <WhenDoneHint asZip />
    {/if}
    {#if (blocked > 0 || row.state === 'waiting') && view.detailed !== row.key}
      <div class={['callout', { calm: !blocked }]}>
        <div class="buttons">
          {counted(blocked || waiting, 'file')} cannot go on {blocked ? 'without you' : 'just now'}.
          <button onclick={() => (view.detailed = row.key)}>Show why</button>
        </div>
      </div>
    {/if}
    {#if row.state === 'saved' || blocking}
      {#await import('../../saving/GroupFolderNote.svelte') then { default: GroupFolderNote }}
        <GroupFolderNote
          {group}
          saved={row.state === 'saved'}
          onplace={(words) => (place = words)}
          onsettled={() => (unsettled = false)}
        />
      {/await}
    {/if}
  {/snippet}
  {#snippet details()}
    {#if folder && row.state !== 'saved'}
      <p class="hint">
        Each file goes to “{folder.name}” as it finishes.
        {#if folder.key === group.id}<button
            class="link"
            onclick={() => send('forgetFolder', { job: group.id })}
          >
            Stop that
          </button>{/if}
      </p>
    {/if}
    {#await import('../../details/GroupDetails.svelte') then { default: GroupDetails }}
      <GroupDetails {group} />
    {/await}
  {/snippet}
</RowFrame>

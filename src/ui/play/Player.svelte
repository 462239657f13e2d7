<!-- @component Plays a row from storage, and says why when it cannot go on. -->
<script lang="ts">
  import { onDestroy, untrack } from 'svelte';
  import type { Playback } from '../../app/interface/playing';
  import { mediaKindOf } from '../../formats/files/playable';
  import { isFreed, type Download } from '../../model/download';
  import type { VideoGroup } from '../../model/jobs/group';
  import { PLAYING_PATH, playingQueryOf } from '../../model/playing';
  import { causeOf } from '../../text/causes';
  import { send } from '../client/send';
  import ByteMap from '../list/row/ByteMap.svelte';
  import Modal from '../shell/Modal.svelte';
  import { library } from '../state/library.svelte';
  import Media from './Media.svelte';
  import { playing } from './playing.svelte';
  import { positionOf } from './positions';
  import { FAILURES, type Failure } from './words';

  const { opened }: { opened: Download | VideoGroup } = $props();
  const first = untrack(() => opened);
  const row =
    'video' in first
      ? ({ kind: 'group', id: first.id } as const)
      : ({ kind: 'download', id: first.key } as const);

  let record = $state.raw(first);
  let playback = $state.raw<Playback>();
  let isRemoved = $state(false);
  let isWaiting = $state(true);
  let failed = $state<{ failure: Failure; attempt: string }>();
  let tries = $state(0);

  const stopHearing = library.onNews(({ downloads, groups, removed, removedGroups }) => {
    const isGroup = row.kind === 'group';
    const heard = isGroup
      ? groups.find(({ id }) => id === row.id)
      : downloads.find(({ key }) => key === row.id);
    record = (heard as typeof first | undefined) ?? record;
    isRemoved ||= (isGroup ? removedGroups : removed).includes(row.id) || record.addedAt !== first.addedAt;
  });
  const opening = send('play', row);
  // A download's bytes come from the worker, so its element need not wait.
  const ready = Promise.all([
    positionOf(`${row.id} ${first.addedAt}`),
    row.kind === 'group' ? opening.then((own) => (playback = own).stream) : undefined,
  ]);
  onDestroy(() => {
    stopHearing();
    opening.then(({ close }) => close()).catch(console.warn);
  });

  const file = $derived('video' in record ? undefined : record);
  const address = $derived(file && `${PLAYING_PATH}?${playingQueryOf(file)}`);
  // Bytes that were repaired or fetched anew have another address, and the element then starts afresh.
  const attempt = $derived(`${tries} ${address}`);
  const { problem } = $derived(record.status);
  const failure = $derived.by((): Failure | undefined => {
    if (isRemoved || (file && isFreed(file))) return 'gone';
    if (file && !navigator.serviceWorker.controller) return 'uncontrolled';
    return failed?.attempt === attempt ? failed.failure : undefined;
  });
  const map = $derived(
    'video' in record
      ? { total: record.video.seconds, stored: playback?.stream?.stored() ?? [] }
      : { total: record.total, stored: record.stored },
  );
</script>

<Modal title={record.name} closable wide onclose={() => (playing.current = undefined)}>
  {#if problem?.kind === 'changed'}
    <p class="callout" role="alert">{causeOf(problem)} Close the player to choose what to do.</p>
  {:else if failure}
    <p class="callout" role="alert">{FAILURES[failure]}</p>
    {#if failure === 'unreadable'}<div class="buttons">
        <button onclick={() => tries++}>Try again</button>
      </div>{/if}
  {:else}
    {#await ready then [position, stream]}
      {#key attempt}
        <Media
          kind={(file && mediaKindOf(file)) ?? 'video'}
          source={stream ?? address ?? ''}
          {position}
          onwaiting={(waits) => (isWaiting = waits)}
          onfailure={(failure) => (failed = { failure, attempt })}
        />
      {/key}
      <div class="map"><ByteMap label="Stored" {...map} /></div>
      <p class="hint" role="status">
        {#if isWaiting}Waiting for this part.{/if}
        {#if problem && (isWaiting || record.status.state === 'blocked')}{causeOf(problem)}{/if}
      </p>
    {:catch}
      <p class="callout" role="alert">{FAILURES.unreadable}</p>
    {/await}
  {/if}
</Modal>

<style>
  .map {
    --tone: var(--accent);
  }

  .hint {
    min-height: 1lh;
  }
</style>

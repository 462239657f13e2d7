<!-- @component The lectures of one course, as one row. Its buttons act on them all. -->
<script lang="ts">
  import { sameOrigin } from '../../model/link';
  import { currentLink } from '../../model/sources';
  import { isFinished } from '../../model/status';
  import { causeOf } from '../../text/causes';
  import { counted, formatCount } from '../../text/units';
  import { noteOf, qualityWords } from '../../text/video';
  import { host } from '../client/host';
  import { send } from '../client/send';
  import ByteMap from '../list/row/ByteMap.svelte';
  import { filter } from '../list/finding/filter.svelte';
  import RowFrame from '../list/row/RowFrame.svelte';
  import { folders } from '../saving/folders.svelte';
  import { saves } from '../saving/saves.svelte';
  import { SAVE_ALL } from '../../app/interface/saving';
  import { countsOf, sumOf } from '../state/counts';
  import { library } from '../state/library.svelte';
  import { expectedSizeOf, partOf } from '../state/progress';
  import type { Row } from '../state/row';
  import { toggle } from '../state/view.svelte';
  import { progressWords, STATE_LABELS } from '../words/status';
  import { courses } from './course.svelte';

  const LABELS = { folder: 'Save to folder', zip: 'Save as ZIP' };

  const { row, lectures }: { row: Row; lectures: Row[] } = $props();
  const records = $derived(library.recordsOf(lectures));
  const stored = $derived(records.reduce((sum, record) => sum + partOf(record).stored, 0));
  // Lectures that have not begun count like the others.
  const total = $derived.by(() => {
    const sizes = records
      .map((one) => ('tally' in one ? expectedSizeOf(one) : one.status.problem ? 0 : (one.total ?? 0)))
      .filter(Boolean);
    return (
      Math.round((sizes.reduce((sum, size) => sum + size, 0) * records.length) / sizes.length) || undefined
    );
  });
  const speed = $derived(
    library.live.reduce(
      (sum, { key, groups, speed }) =>
        sum + (lectures.some(({ id }) => id === key || groups.includes(id)) ? speed : 0),
      0,
    ),
  );
  const { proofs, states } = $derived(sumOf(records.map(countsOf)));
  const done = $derived(lectures.filter(({ state }) => isFinished(state)).length);
  const qualities = $derived([
    ...new Set(
      records.flatMap((one) =>
        qualityWords('tally' in one ? (one.kind === 'video' ? one.video : {}) : one.given),
      ),
    ),
  ]);
  const words = $derived([
    isFinished(row.state)
      ? counted(done, 'video')
      : `${formatCount(done)} of ${counted(lectures.length, 'video')}`,
    ...(qualities.length > 0 ? [qualities.join(', ')] : []),
    ...(isFinished(row.state) ? [] : progressWords(stored, total, speed)),
  ]);
  const ways = $derived(
    host.savesItself || !states.complete
      ? []
      : folders.state.canPickFolder
        ? (['folder', 'zip'] as const)
        : (['zip'] as const),
  );
  const isSaving = $derived(
    saves.progress.has(SAVE_ALL) || lectures.some(({ key }) => saves.progress.has(key)),
  );
  const { missing, url = '' } = $derived(row.course ?? { missing: 0, url: '' });
  const waiting = $derived(library.recordsOf(lectures.filter(({ state }) => state === 'waiting'))[0]);

  /** The lectures on the index's own origin still have the login that came with its link. */
  function lookAgain(): void {
    const own = records
      .map((one) => ('tally' in one ? one.link : currentLink(one)))
      .find((link) => sameOrigin(link.url, url));
    const headers = Object.entries(own?.headers ?? {}).filter(
      ([name]) => name !== 'referer' && name !== 'origin',
    );
    const known = { name: row.course?.name ?? row.name, folder: row.folder, height: row.course?.height };
    courses.asked = { link: { url, headers: Object.fromEntries(headers) }, known };
  }
</script>

{#snippet saving(some: readonly (keyof typeof LABELS)[])}
  {#each some as to (to)}
    <button
      class={{ tinted: to === ways[0] }}
      disabled={isSaving}
      onclick={() => send('saveAll', { rows: lectures, to, name: row.name })}
    >
      {LABELS[to]}
    </button>
  {/each}
{/snippet}

<RowFrame
  {row}
  {words}
  size={stored}
  page={{ url }}
  proof={(['unproven', 'consistent', 'verified'] as const).find((proof) => proofs[proof])}
  autoSaving={row.state === 'complete' && (host.savesItself || isSaving)}
  resumable={row.state === 'paused' || row.state === 'blocked'}
>
  {#snippet map()}<ByteMap label={row.name} {total} stored={[{ start: 0, end: stored }]} />{/snippet}
  {#snippet buttons()}{@render saving(ways.slice(0, 1))}{/snippet}
  {#snippet more()}
    {@render saving(ways.slice(1))}
    <button onclick={() => toggle(filter.unfolded, row.key)}>
      {filter.unfolded.has(row.key) ? 'Hide its videos' : 'Show its videos'}
    </button>
    <button onclick={lookAgain}>Look again</button>
  {/snippet}
  {#snippet notes()}
    {#if waiting?.status.problem}<p class="hint">
        <bdi>{waiting.name}</bdi>: {causeOf(waiting.status.problem)}
      </p>{/if}
    {#if missing}
      <p class="hint">
        It lacks {counted(missing, 'video')} whose page showed no address or could not be read.
        <button class="link" onclick={lookAgain}>Show which</button>
      </p>
    {/if}
    {#each records as record ('tally' in record ? record.id : record.key)}
      {#if 'video' in record && record.status.state !== 'blocked' && record.video.leftOut?.length}
        <p class="hint"><bdi>{record.name}</bdi>: {record.video.leftOut.map(noteOf).join(' ')}</p>
      {/if}
    {/each}
  {/snippet}
  {#snippet details()}
    <div class="lectures">
      {#each lectures as { key, name, state } (key)}
        <p><bdi>{name}</bdi> <span class="hint">{STATE_LABELS[state]}</span></p>
      {/each}
    </div>
  {/snippet}
</RowFrame>

<style>
  .lectures {
    overflow-wrap: anywhere;
  }
</style>

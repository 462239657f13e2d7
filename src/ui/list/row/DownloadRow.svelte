<script lang="ts">
  import RotateCw from '@lucide/svelte/icons/rotate-cw';
  import { isFreed, isSavable, storedBytes, type Download } from '../../../model/download';
  import { sizeOf } from '../../../lib/range';
  import ChecksumOrigin from '../../add/ChecksumOrigin.svelte';
  import { statusFor } from '../../../model/sharing';
  import { isFinished } from '../../../model/status';
  import { canLookInside } from '../../../model/jobs/archive';
  import { looking } from '../../archive/looking.svelte';
  import { host } from '../../client/host';
  import SaveWhenDone from '../../saving/SaveWhenDone.svelte';
  import PlayButton from '../../play/PlayButton.svelte';
  import OtherWayToSave from '../../saving/OtherWayToSave.svelte';
  import { isUnreadPlaylist } from '../../../model/jobs/video';
  import { saveDownload } from '../../saving/save';
  import { saves } from '../../saving/saves.svelte';
  import { library } from '../../state/library.svelte';
  import { rowOfDownload } from '../../state/row';
  import { view } from '../../state/view.svelte';
  import { outlookOf, startWords } from '../../words/outlook';
  import { causeOf } from '../../../text/causes';
  import { explain, type Step } from '../../words/problems';
  import { placeWords, progressWords } from '../../words/status';
  import { formatDuration } from '../../../text/units';
  import { isPageName } from '../../../formats/files/body-kind';
  import { qualityWords } from '../../../text/video';
  import ByteMap from './ByteMap.svelte';
  import DownloadProblem from '../problems/DownloadProblem.svelte';
  import { startOver } from '../actions/discard';
  import { failures } from '../problems/failures.svelte';
  import LastChecks from './LastChecks.svelte';
  import MirrorLogin from '../problems/MirrorLogin.svelte';
  import ReplaceLink from '../problems/ReplaceLink.svelte';
  import RowFrame from './RowFrame.svelte';
  import { STEPS } from '../problems/steps';
  import TabsClosed from './TabsClosed.svelte';

  const { download }: { download: Download } = $props();
  const { key, name, total, stored, elapsedMs, proof } = $derived(download);
  const { state, problem } = $derived(statusFor(download, undefined));
  const row = $derived(rowOfDownload(download));
  const live = $derived(
    state === 'running' || state === 'verifying'
      ? library.live.find((other) => other.key === key)
      : undefined,
  );
  const autoSaving = $derived(host.savesItself && state === 'complete');
  const finished = $derived(isFinished(state));
  const isPage = $derived(
    /^https?:/.test(key) &&
      (isPageName(name) || (download.version?.type === 'text/html' && download.given.lenient)),
  );

  const detailed = $derived(view.detailed === row.key);
  const copy = $derived(download.savedAs?.find(({ group }) => !group));
  /** Fetching it again may fail, and must not lose the way to the file that the user has. */
  const earlier = $derived(finished ? undefined : copy);
  const canSave = $derived(isSavable(download) && !autoSaving);

  const explanation = $derived(problem && explain(problem));
  const offered: Step[] = $derived(explanation?.steps ?? []);
  const outlook = $derived(finished || problem ? '' : outlookOf(download, library.settings).join(' '));

  const words = $derived.by(() => {
    const bytes = Math.min(storedBytes(download), total ?? Infinity);
    const elapsed = elapsedMs && (bytes || state === 'running') ? [formatDuration(elapsedMs)] : [];
    if (finished) return qualityWords(download.given);
    if (state === 'verifying' && download.suspect.length)
      return progressWords(bytes - sizeOf(download.suspect), total, live?.speed);
    const start = problem?.kind === 'outside-hours' ? startWords(library.settings.hours) : [];
    return [
      ...qualityWords(download.given),
      ...start,
      ...progressWords(bytes, total, live?.speed),
      ...elapsed.map((time) => `${time} elapsed`),
    ];
  });
</script>

{#snippet pickFiles()}
  <button onclick={() => STEPS['pick-files'].run(download)}>Pick files</button>
{/snippet}

{#snippet lookInside(look?: 'quiet')}
  {#if canLookInside(download)}<button class={look} onclick={() => (looking.key = key)}>
      Look inside
    </button>{/if}
{/snippet}

<RowFrame
  {row}
  {proof}
  {words}
  {autoSaving}
  size={storedBytes(download)}
  place={state === 'saved' ? copy && placeWords(copy, name) : undefined}
  page={download.given.page}
  resumable={state === 'paused' || (state === 'blocked' && !explanation?.final)}
>
  {#snippet map()}
    <ByteMap
      label={name}
      {total}
      {stored}
      inFlight={live?.connections.map(({ range }) => range)}
      written={saves.progress.get(row.key)?.done}
    />
  {/snippet}
  {#snippet offers()}
    <PlayButton record={download} />
    {#if !finished && !problem}{@render lookInside('quiet')}{/if}
    {#if !finished && !isUnreadPlaylist(download)}<SaveWhenDone {download} />{/if}
    {#if isFreed(download) && !detailed && !host.FileButtons}
      <button
        class="quiet icon again"
        aria-label="Download again"
        title="Download again"
        onclick={() => startOver([download])}
      >
        <RotateCw />
      </button>
    {/if}
  {/snippet}
  {#snippet buttons()}
    {#if isPage && (state === 'complete' || problem?.kind === 'checksum-mismatch')}{@render pickFiles()}{/if}
    {#if canSave && state !== 'saved' && !offered.includes('save-anyway')}
      <button class={{ tinted: state === 'complete' }} onclick={() => saveDownload(download)}>Save</button>
    {/if}
  {/snippet}
  {#snippet more()}
    {#if isPage && finished}
      <button onclick={() => STEPS['pick-videos'].run(download)}>{STEPS['pick-videos'].label}</button>
    {/if}
    {#if finished || problem}{@render lookInside()}{/if}
    {#if canSave && state === 'saved'}<button onclick={() => saveDownload(download)}>Save</button>{/if}
    {#if isPage && state === 'saved'}{@render pickFiles()}{/if}
    {#if state === 'saved'}<button onclick={() => startOver([download])}>Download again</button>{/if}
  {/snippet}
  {#snippet notes()}
    {#if problem?.kind === 'video-choice'}
      {#await import('../../video/VideoChoice.svelte') then { default: VideoChoice }}
        <VideoChoice {key} qualities={problem.qualities} />
      {/await}
    {:else if isUnreadPlaylist(download)}
      <p class="hint">Reading the video’s playlists…</p>
    {:else if problem && failures.foldedCause(key) && !detailed}
      <p class="hint brief">
        {causeOf(problem)}
        {#each offered as step, index (step)}
          <button hidden={index > 0} class="link" onclick={() => STEPS[step].run(download)}>
            {STEPS[step].label}
          </button>
        {/each}
      </p>
    {:else if problem}
      <DownloadProblem {download} {problem} brief={!detailed} />
    {/if}
    <LastChecks {download} />
    <MirrorLogin {download} />
    <ChecksumOrigin {download} />
    {#if view.replacing === key}<ReplaceLink {key} />{/if}
    {#if outlook}<p class="hint">{outlook}</p>{/if}
    {#if !finished && !isUnreadPlaylist(download)}<TabsClosed {download} />{/if}
  {/snippet}
  {#snippet details()}
    {#if earlier}
      <div class="buttons">
        <p>Your earlier copy stays. {placeWords(earlier, name)}.</p>
        <host.FileButtons {row} />
      </div>
    {/if}
    {#if state === 'complete' && !saves.progress.has(row.key)}<OtherWayToSave {download} />{/if}
    {#if state === 'saved' && !isFreed(download)}
      <p class="hint">The stored copy stays until you remove it. Check the saved file first.</p>
    {/if}
    {#await import('../../details/DownloadDetails.svelte') then { default: DownloadDetails }}
      <DownloadDetails {download} {live} {offered} />
    {/await}
  {/snippet}
</RowFrame>

<style>
  /* On every row of a long history it would be noise. A finger finds it in Details. */
  .again {
    display: none;

    @media (width >= 64rem) {
      :global(body:not(:has([data-panel])) [data-state]:is(:hover, :focus-visible, :has(:focus-visible))) & {
        display: inline-flex;
      }
    }
  }

  .brief {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 0.9rem;
    overflow-wrap: anywhere;
  }
</style>

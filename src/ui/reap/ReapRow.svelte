<script lang="ts">
  import type { SiteGroup } from '../../model/jobs/group';
  import { send } from '../client/send';
  import { hasEnded } from '../../model/jobs/reap';
  import { isFinished, WORKING_STATES } from '../../model/status';
  import ByteMap from '../list/row/ByteMap.svelte';
  import RowFrame from '../list/row/RowFrame.svelte';
  import GroupSaves from '../saving/GroupSaves.svelte';
  import { BROWSE_COMMAND, NEEDS_SERVER } from '../saving/wording';
  import { saves } from '../saving/saves.svelte';
  import { proofOfGroup } from '../state/counts';
  import { rowOfGroup } from '../state/row';
  import { toggle, view } from '../state/view.svelte';
  import { counted, formatDuration, formatSize } from '../../text/units';
  import { unadjusted } from './export-choice.svelte';
  import ReapProblem from './ReapProblem.svelte';
  import { crawlWords } from './words';

  const { group }: { group: SiteGroup } = $props();
  const { id, tally, crawl, status, selection } = $derived(group);
  const row = $derived(rowOfGroup(group));
  const finished = $derived(isFinished(row.state));
  const { waiting = 0, listed = 0, new: added, changed, unchanged, gone, failed } = $derived(crawl.counts);
  const isEmpty = $derived(tally.files === 0 || !(added || changed || unchanged || gone || failed));
  /** Until it has been fetched, an address is taken to be as large as the average file. */
  const total = $derived(
    Math.max(tally.total, tally.stored) +
      (crawl.run > 1 ? 0 : Math.ceil((waiting * tally.stored) / (tally.files || 1))),
  );
  const proof = $derived(proofOfGroup(group));
  const adjust = $derived(selection.purpose === 'mirror' && !unadjusted.has(id));
  const troubled = $derived((tally.states.blocked ?? 0) + (tally.states.waiting ?? 0));
  const savingIsNext = $derived(row.state === 'complete' && tally.files > 0);
  const isAtRest = $derived(!WORKING_STATES.includes(row.state) && (tally.files > 0 || failed));
  let picking = $state(false);
</script>

<RowFrame
  {row}
  {proof}
  size={tally.stored}
  words={[...crawlWords(group), ...(finished ? [] : [formatSize(tally.stored)])]}
  resumable={row.state === 'paused' || (row.state === 'blocked' && !hasEnded(status))}
>
  {#snippet map()}
    <ByteMap
      label={group.name}
      total={total || undefined}
      stored={[{ start: 0, end: tally.stored }]}
      written={saves.progress.get(row.key)?.done}
    />
  {/snippet}
  {#snippet buttons()}<GroupSaves {group} isNext={savingIsNext} adjustLinks={adjust} />{/snippet}
  {#snippet more()}
    <GroupSaves {group} isNext={savingIsNext} adjustLinks={adjust} inDetails />
    {#if isAtRest}
      <button onclick={() => send('refresh', { id })}>Refresh</button>
      <button onclick={() => send('refresh', { id, fast: true })}>Fetch what is missing</button>
    {/if}
  {/snippet}
  {#snippet notes()}
    {#if status.problem && group.heldAt === undefined}
      <ReapProblem {group} problem={status.problem} />
    {/if}
    {#if status.state === 'running' && crawl.crawlDelayMs && crawl.crawlDelayMs >= 1000}
      <p class="hint">
        The site’s robots.txt asks for {formatDuration(crawl.crawlDelayMs)} between requests.
      </p>
    {/if}
    {#if troubled > 0 && view.detailed !== row.key}
      <div class={['callout', { calm: !tally.states.blocked }]}>
        <div class="buttons">
          {counted(troubled, 'large file')} cannot go on just now.
          <button onclick={() => (view.detailed = row.key)}>Show why</button>
        </div>
      </div>
    {/if}
    {#if listed > 0}
      <div class="callout calm">
        <div class="buttons">
          The page offers {counted(listed, tally.files > 0 ? 'more file' : 'file')}.
          <button class={{ tinted: tally.files === 0 }} onclick={() => (picking = true)}>Pick files</button>
        </div>
      </div>
    {:else if finished && isEmpty}
      <p class="callout calm">No file matched. Details says what was left out, and why.</p>
    {/if}
    {#if finished && crawl.needsServer}
      <p class="hint">{NEEDS_SERVER} <code>{BROWSE_COMMAND}</code></p>
    {/if}
    {#if picking}
      {#await import('./ReapPicker.svelte') then { default: ReapPicker }}
        <ReapPicker {group} onclose={() => (picking = false)} />
      {/await}
    {/if}
  {/snippet}
  {#snippet details()}
    {#if isAtRest && selection.purpose === 'mirror'}
      <label class="choice">
        <input type="checkbox" checked={adjust} onchange={() => toggle(unadjusted, id)} />
        Adjust links for local browsing
      </label>
    {/if}
    {#await import('./ReapReport.svelte') then { default: ReapReport }}
      <ReapReport {group} />
    {/await}
  {/snippet}
</RowFrame>

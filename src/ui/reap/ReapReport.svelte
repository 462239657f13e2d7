<!-- @component What a reap took, what it could not get, and what it left out and why. -->
<script lang="ts">
  import type { SiteGroup } from '../../model/jobs/group';
  import { query } from '../client/send';
  import { seenFrom } from '../../model/sharing';
  import FileTree from '../collections/FileTree.svelte';
  import DownloadProblem from '../list/problems/DownloadProblem.svelte';
  import ReplaceLink from '../list/problems/ReplaceLink.svelte';
  import { notices } from '../state/notices.svelte';
  import { view } from '../state/view.svelte';
  import AddressList from './AddressList.svelte';
  import BrokenLinks from './BrokenLinks.svelte';
  import { laidOut, type Report } from './report';

  const TROUBLED_SHOWN = 20;
  /** A large report is read less often, so that looking at it does not slow the reap. */
  const REST_FACTOR = 10;
  const LEAST_REST_MS = 500;

  const { group }: { group: SiteGroup } = $props();
  let report = $state.raw<Report>();
  let reading = $state(false);
  let readAt: SiteGroup | undefined;

  $effect(() => {
    if (reading || readAt === group) return;
    readAt = group;
    reading = true;
    const began = performance.now();
    query('siteReport', { id: group.id })
      .then((read) => (report = laidOut(read)))
      .catch((error: unknown) => notices.fail(error))
      .finally(() =>
        setTimeout(
          () => (reading = false),
          Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - began)),
        ),
      );
  });
</script>

<div class="report stack">
  {#if report}
    {#each report.troubled.slice(0, TROUBLED_SHOWN) as download (download.key)}
      <bdi>{download.name}</bdi>
      {#if download.status.problem}<DownloadProblem
          download={seenFrom(group.id, download)}
          problem={download.status.problem}
        />{/if}
      {#if view.replacing === download.key}<ReplaceLink key={download.key} group={group.id} />{/if}
    {/each}
    {#if report.files.length > 0}<FileTree files={report.files} />{/if}
    {#if report.broken.length > 0}<BrokenLinks
        {group}
        addresses={report.broken}
        unchecked={report.unchecked}
      />{:else if report.unchecked}<p class="hint">No link was found broken. {report.unchecked}</p>{/if}
    {#each report.sections as { title, addresses } (title)}
      <AddressList {title} {addresses} />
    {/each}
  {/if}
</div>

<style>
  .report {
    gap: 0.5rem;
    margin-top: 0.4rem;
    font-size: 0.875rem;
  }
</style>

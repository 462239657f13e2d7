<script lang="ts">
  import { storedBytes, type Download } from '../../model/download';
  import { query } from '../client/send';
  import type { Group } from '../../model/jobs/group';
  import { maskedOf } from '../../model/link';
  import { seenFrom } from '../../model/sharing';
  import DownloadProblem from '../list/problems/DownloadProblem.svelte';
  import ReplaceLink from '../list/problems/ReplaceLink.svelte';
  import type { JobFile } from '../../app/interface/collections';
  import { library } from '../state/library.svelte';
  import { rowOfGroup } from '../state/row';
  import { view } from '../state/view.svelte';
  import { explain } from '../words/problems';
  import { STATE_LABELS } from '../words/status';
  import { formatCount, formatSize } from '../../text/units';
  import DownloadDetails from './DownloadDetails.svelte';
  import QueuePlace from './QueuePlace.svelte';

  const PAGE = 50;

  const { group }: { group: Group } = $props();
  const id = $derived(group.id);
  let files: JobFile[] = $state.raw([]);
  let shown = $state(PAGE);
  let opened = $state<string>();

  const needsUser = ({ download }: JobFile): number =>
    Number(download.status.state === 'blocked') * 2 + Number(download.status.state === 'waiting');

  $effect(() => {
    const latest: Record<string, Download> = {};
    const update = (list: JobFile[]): JobFile[] =>
      list
        .map((file) => {
          const download = latest[file.download.key];
          return download ? { ...file, download } : file;
        })
        .sort((a, b) => needsUser(b) - needsUser(a));
    void query('filesOfJob', { id }).then((read) => (files = update(read)));
    return library.onNews(({ downloads }) => {
      const ours = downloads.filter(({ groups }) => groups.includes(id));
      for (const download of ours) latest[download.key] = download;
      if (ours.length > 0) files = update(files);
    });
  });
</script>

<div class="details stack">
  <code>{URL.canParse(id) ? maskedOf(id) : id}</code>
  <div>
    {#each files.slice(0, shown) as { path, download } (`${download.key} ${path}`)}
      <div class="file">
        <bdi>{path}</bdi>
        <span class="hint">{formatSize(download.total ?? storedBytes(download))}</span>
        <span class="hint state">{STATE_LABELS[download.status.state]}</span>
        <button
          class="link"
          aria-label="Details of {path}"
          aria-expanded={opened === download.key}
          onclick={() => (opened = opened === download.key ? undefined : download.key)}
        >
          Details
        </button>
      </div>
      {#if opened === download.key}
        <DownloadDetails
          download={seenFrom(id, download)}
          live={library.live.find(({ key }) => key === opened)}
          offered={(download.status.problem && explain(download.status.problem).steps) ?? []}
        />
      {/if}
      {#if download.status.problem}
        <DownloadProblem download={seenFrom(id, download)} problem={download.status.problem} />
      {/if}
      {#if view.replacing === download.key}<ReplaceLink key={download.key} group={id} />{/if}
    {/each}
  </div>
  <div class="buttons">
    {#if files.length > shown}
      <button onclick={() => (shown *= 4)}>Show more of {formatCount(files.length)}</button>
    {/if}
    <QueuePlace row={rowOfGroup(group)} />
  </div>
</div>

<style>
  .details {
    margin-top: 0.4rem;
    font-size: 0.875rem;
  }

  code {
    color: var(--muted);
  }

  .file {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto 4.5rem auto;
    align-items: baseline;
    gap: 0.75rem;
    padding: 0.25rem 0;
    overflow-wrap: anywhere;
  }

  .state {
    text-align: end;
  }
</style>

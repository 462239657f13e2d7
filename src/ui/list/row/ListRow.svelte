<script lang="ts">
  import { library } from '../../state/library.svelte';
  import type { Row } from '../../state/row';
  import DownloadRow from './DownloadRow.svelte';
  import GroupRow from './GroupRow.svelte';

  const { row }: { row: Row } = $props();
  const download = $derived(row.kind === 'download' ? library.downloads.get(row.id) : undefined);
  const group = $derived(row.kind === 'group' ? library.groups.get(row.id) : undefined);
</script>

{#if row.lectures}
  {#await import('../../video/CourseRow.svelte') then { default: CourseRow }}
    <CourseRow {row} lectures={row.lectures} />
  {/await}
{:else if download}
  <DownloadRow {download} />
{:else if group?.kind === 'video'}
  {#await import('../../video/VideoRow.svelte') then { default: VideoRow }}
    <VideoRow {group} />
  {/await}
{:else if group?.kind === 'archive'}
  {#await import('../../archive/ArchiveRow.svelte') then { default: ArchiveRow }}
    <ArchiveRow {group} />
  {/await}
{:else if group?.kind === 'site'}
  {#await import('../../reap/ReapRow.svelte') then { default: ReapRow }}
    <ReapRow {group} />
  {/await}
{:else if group}
  <GroupRow {group} />
{/if}

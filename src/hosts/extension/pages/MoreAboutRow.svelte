<!-- @component The extension's part of a row's Details. Only the browser knows a saved file's whole path. -->
<script lang="ts">
  import { library } from '../../../ui/state/library.svelte';
  import type { Row } from '../../../ui/state/row';
  import { downloadWhen } from '../download-items';
  import { savedItemOf } from '../saved-file';
  import LeaveButton from './LeaveButton.svelte';

  const { row }: { row: Row } = $props();
  const saved = $derived(row.kind === 'download' && row.state === 'saved' && library.downloads.get(row.id));
  const item = $derived(
    saved ? savedItemOf([saved]).then((id) => (id === undefined ? undefined : downloadWhen(id))) : undefined,
  );
</script>

<LeaveButton {row} />
{#await item then found}{#if found}<code>{found.filename}</code>{/if}{/await}

<style>
  code {
    order: 1;
    width: 100%;
  }
</style>

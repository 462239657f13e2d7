<!-- @component Play, for a video, or a download that is sound or video. -->
<script lang="ts">
  import { mediaKindOf } from '../../formats/files/playable';
  import { isFreed, type Download } from '../../model/download';
  import type { VideoGroup } from '../../model/jobs/group';
  import { NOT_THE_FILE } from '../../model/problem';
  import { playing } from './playing.svelte';

  const { record }: { record: Download | VideoGroup } = $props();
  const NOT_MEDIA = [...NOT_THE_FILE, 'video-choice', 'video-refused'];

  // Firefox gives an extension no worker that could serve a file.
  const isOffered = $derived(
    'video' in record ||
      ('serviceWorker' in navigator &&
        mediaKindOf(record) &&
        !isFreed(record) &&
        !NOT_MEDIA.includes(record.status.problem?.kind ?? '')),
  );

  // Loaded ahead of the click, for the sake of the first picture.
  $effect(() => {
    if (isOffered) import('./Player.svelte').catch(() => undefined);
  });
</script>

{#if isOffered}<button class="quiet" onclick={() => (playing.current = record)}>Play</button>{/if}

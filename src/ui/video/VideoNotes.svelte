<!-- @component Names whatever the saved video will lack, or how it differs from one MP4. -->
<script lang="ts">
  import type { VideoNote } from '../../model/jobs/survey';
  import { noteOf } from '../../text/video';

  const { notes }: { notes: VideoNote[] } = $props();
</script>

{#each notes as note, index (index)}
  <p class="hint">{noteOf(note)}</p>
{/each}

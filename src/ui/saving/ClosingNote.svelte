<!-- @component The last phase of a save, in which nothing seems to happen. -->
<script lang="ts">
  import { formatDuration } from '../../text/units';

  const { endsAt }: { endsAt: number } = $props();
  let now = $state(performance.now());

  $effect(() => {
    const timer = setInterval(() => (now = performance.now()), 1000);
    return () => clearInterval(timer);
  });
</script>

<p class="callout calm">
  Finishing: the browser is checking the file,
  {now < endsAt ? `about ${formatDuration(endsAt - now)} left` : 'which takes longer than expected'}. Keep
  this tab open, or the save is lost.
</p>

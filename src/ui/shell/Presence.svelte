<!-- @component Shows the queue outside the page: the tab's title, the app's badge, and a screen that stays awake. -->
<script lang="ts">
  import { library } from '../state/library.svelte';
  import { summary } from '../state/summary.svelte';
  import { formatPercent } from '../../text/units';

  let visibilityState = $state(document.visibilityState);
  const awake = $derived(summary.running && library.settings.keepAwake && visibilityState === 'visible');
  const blocked = $derived(library.rows.some(({ state }) => state === 'blocked'));
  const status = $derived.by(() => {
    const { share } = summary.progress;
    if (summary.working) return share === undefined ? 'Working' : formatPercent(share, 1);
    return blocked ? 'Needs you' : '';
  });

  $effect(() => {
    navigator.setAppBadge?.(summary.working).catch(() => undefined);
  });

  $effect(() => {
    if (!awake) return;
    // The browser refuses on a low battery, which is its right.
    const lock = navigator.wakeLock?.request('screen').catch(() => undefined);
    return () => void lock?.then((held) => held?.release());
  });
</script>

<svelte:document bind:visibilityState />
<svelte:head><title>{status ? `${status} · ` : ''}KeepBytes</title></svelte:head>

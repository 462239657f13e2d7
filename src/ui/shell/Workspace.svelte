<!-- @component The app proper, which needs the worker and the store. -->
<script lang="ts">
  import { isFinished, isWithBrowser, QUEUED } from '../../model/status';
  import { onDrop, onPaste, takeLinksFromOutside } from '../add/ways-in';
  import { background } from '../client/background-fetch.svelte';
  import { host } from '../client/host';
  import { send, wake } from '../client/send';
  import { looking } from '../archive/looking.svelte';
  import { picking } from '../collections/picking.svelte';
  import Queue from '../list/Queue.svelte';
  import { playing } from '../play/playing.svelte';
  import { folders } from '../saving/folders.svelte';
  import { saves } from '../saving/saves.svelte';
  import { library } from '../state/library.svelte';
  import { storage } from '../state/storage.svelte';
  import { view } from '../state/view.svelte';
  import { courses } from '../video/course.svelte';
  import Announcer from './Announcer.svelte';
  import Presence from './Presence.svelte';
  import Tabs from './Tabs.svelte';
  import Welcome from './Welcome.svelte';

  void library.open();
  void folders.follow();
  saves.follow();
  picking.follow();
  void send('saveFinished', {});
  storage.follow();
  wake();
  takeLinksFromOutside();

  const unfinished = $derived(library.rows.some(({ state }) => state !== 'paused' && !isFinished(state)));

  const anyWithBrowser = $derived(
    library.rows.some(
      ({ state, id }) => state === 'running' && isWithBrowser(library.downloads.get(id)?.status ?? QUEUED),
    ),
  );

  $effect(() => (anyWithBrowser ? background.watch() : undefined));
  $effect(() => (unfinished ? host.watchWorker?.() : undefined));
</script>

<svelte:document onvisibilitychange={() => document.hidden || wake()} />
<svelte:window
  ononline={wake}
  onpaste={onPaste}
  ondrop={onDrop}
  ondragover={(event) => event.preventDefault()}
  onbeforeunload={(event) => {
    if (saves.busy) event.preventDefault();
  }}
/>

<Tabs />
<host.Panel />
{#if library.loaded && library.rows.length === 0}<Welcome />{/if}
<Queue />
{#if view.helpOpen}
  {#await import('../help/HelpDialog.svelte') then { default: HelpDialog }}<HelpDialog />{/await}
{/if}
{#if view.settingsOpen}
  {#await import('../settings/SettingsDialog.svelte') then { default: SettingsDialog }}
    <SettingsDialog />
  {/await}
{/if}
{#each picking.current ? [picking.current] : [] as offer (offer)}
  {#await import('../collections/Picker.svelte') then { default: Picker }}<Picker {offer} />{/await}
{/each}
{#each courses.asked ? [courses.asked] : [] as request (request)}
  {#await import('../video/CoursePicker.svelte') then { default: CoursePicker }}<CoursePicker
      {request}
    />{/await}
{/each}
{#each playing.current ? [playing.current] : [] as opened (opened)}
  {#await import('../play/Player.svelte') then { default: Player }}<Player {opened} />{/await}
{/each}
{#each looking.key ? [looking.key] : [] as key (key)}
  {#await import('../archive/ArchivePicker.svelte') then { default: ArchivePicker }}<ArchivePicker
      {key}
    />{/await}
{/each}
<Presence />
<Announcer />

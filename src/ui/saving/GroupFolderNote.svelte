<!-- @component Where a group was saved, what is in the way there, and how its folder differs from its list. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Group } from '../../model/group';
  import { settleFolder, type Differences } from '../../save/collection-folder';
  import { filesIn, pathsOf } from '../../save/places';
  import { savedCopiesOf } from '../../save/results';
  import { host } from '../client/host';
  import { database } from '../state/database';
  import { someOf } from '../words/units';
  import { saveFinished } from './auto-save';
  import { folders } from './folders.svelte';
  import { prefixIn } from './group-paths';
  import { inTheWay } from './in-the-way.svelte';

  const { group, saved, onsettled }: { group: Group; saved: boolean; onsettled(): void } = $props();
  const { id, name, listedAt } = $derived(group);
  const folder = $derived(folders.of(id));
  const blocking = $derived(inTheWay.paths.get(id) ?? []);
  let where = $state('');
  let differences = $state.raw<Differences>();

  const sentences = $derived(
    Object.entries({ missing: 'It lacks', altered: 'It has other bytes in', extra: 'It also holds' }).flatMap(
      ([kind, words]) => {
        const paths = differences?.[kind as keyof Differences] ?? [];
        return paths.length > 0 ? `${words} ${someOf(paths)}.` : [];
      },
    ),
  );

  async function look(): Promise<void> {
    const files = await filesIn(database, id);
    const first = files.find((file) => savedCopiesOf(file).length > 0);
    const [copy] = first ? savedCopiesOf(first) : [];
    const prefix = folder ? await prefixIn(folder, { id, name }) : '';
    const subfolder = prefix && copy?.path.startsWith(prefix) ? `/${prefix.slice(0, -1)}` : '';
    where = !copy?.in
      ? ''
      : copy.confirmed
        ? `Saved in “${copy.in}${subfolder}”.`
        : `Handed to the browser’s downloads as “${copy.in}”.`;
    if (folder?.granted) differences = await settleFolder(database, folder.handle, prefix, id);
    else if (host.savesItself && copy && !copy.in) {
      // The browser's download folder cannot be read, but the browser has said which names were taken.
      where = `Saved in “${copy.path.split('/')[0]}”, in the browser’s download folder.`;
      const paths = pathsOf(files.map(({ download, path }) => ({ url: download.url, path })));
      const moved = files.filter((file) =>
        savedCopiesOf(file).some(
          ({ path }) => !paths.get(file.download.url)!.includes(path.slice(path.indexOf('/') + 1)),
        ),
      );
      differences = {
        missing: [],
        altered: moved.map(({ path }) => path),
        extra: moved.flatMap(savedCopiesOf).map(({ path }) => path),
      };
    }
  }

  $effect(() => {
    void [folder, listedAt];
    differences = undefined;
    if (saved) void untrack(look).finally(onsettled);
  });

  function replace(): void {
    inTheWay.agree(id);
    void saveFinished();
  }
</script>

{#if saved && where}<p class="hint">{where}</p>{/if}
{#if blocking.length > 0 && !saved}
  <div class="callout" role="alert">
    <div class="buttons">
      <p>
        The folder has other bytes in {someOf(blocking)}, which KeepBytes did not write. The new version waits
        here. Replacing loses any changes made there.
      </p>
      <button onclick={replace}>Replace</button>
    </div>
  </div>
{:else if saved && sentences.length > 0}
  <div class="callout">
    <div class="buttons">
      <p>The folder does not match the list. {sentences.join(' ')}</p>
      <button class="quiet" onclick={look}>Check again</button>
    </div>
  </div>
{/if}

<style>
  p {
    flex: 1 1 14rem;
    overflow-wrap: anywhere;
  }
</style>

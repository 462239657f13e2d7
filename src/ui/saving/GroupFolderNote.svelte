<!-- @component Where a group was saved, what is in the way there, and how its folder differs from its list. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { SavedCopy } from '../../model/download';
  import type { RowFile } from '../../jobs/entries/entry';
  import type { Group } from '../../model/jobs/group';
  import { settleFolder, type Differences } from '../../save/collection/folder';
  import { filesIn, pathsOf } from '../../jobs/entries/row-files';
  import { savedCopiesOf } from '../../save/results/results';
  import { host } from '../client/host';
  import { storage } from '../state/storage-reader';
  import { counted, someOf } from '../../text/units';
  import { saveFinished } from './auto-save';
  import { folders } from './folders.svelte';
  import { prefixIn } from '../../save/folder/subfolder';
  import { inTheWay } from './in-the-way.svelte';
  import { disk, written } from './destinations';
  import { isCopyIn } from '../../save/save';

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

  function placesOf(copies: SavedCopy[], prefix: string): string {
    const names = (confirmed: boolean): string => {
      const places = copies
        .filter((copy) => copy.in && copy.confirmed === confirmed)
        .map(
          (copy) => `“${copy.in}${prefix && copy.path.startsWith(prefix) ? `/${prefix.slice(0, -1)}` : ''}”`,
        );
      return someOf([...new Set(places)]);
    };
    const [saved, handed] = [names(true), names(false)];
    return `${saved && `Saved in ${saved}.`} ${handed && `Handed to the browser’s downloads as ${handed}.`}`.trim();
  }

  async function look(): Promise<void> {
    const files = await filesIn(storage, id);
    const copies = files.flatMap(savedCopiesOf);
    const [copy] = copies;
    const prefix = folder ? await prefixIn(written, folder, { id, name }) : '';
    where = placesOf(copies, prefix);
    if (folder?.granted) {
      const found = await settleFolder({ ...disk, storage }, folder.folder, prefix, id);
      const isElsewhere = (file: RowFile): boolean =>
        savedCopiesOf(file).every((one) => !isCopyIn(one, folder.folder));
      const away = new Set(files.filter(isElsewhere).map(({ path }) => path));
      const missing = found?.missing.filter((path) => !away.has(path)) ?? [];
      differences = found && { ...found, missing };
      const lacks = (found?.missing.length ?? 0) - missing.length;
      if (lacks > 0)
        where += ` To have all of it in “${folder.folder.name}”, which lacks ${counted(lacks, 'file')}, add the link again.`;
    } else if (host.savesItself && copy && !copy.in) {
      // The browser's download folder cannot be read, but the browser has said which names were taken.
      where = `Saved in “${copy.path.split('/')[0]}”, in the browser’s download folder.`;
      const paths = pathsOf(files.map(({ download, path }) => ({ key: download.key, path })));
      const moved = files.filter((file) =>
        savedCopiesOf(file).some(
          ({ path }) => !paths.get(file.download.key)!.includes(path.slice(path.indexOf('/') + 1)),
        ),
      );
      const given = moved.flatMap(savedCopiesOf).map(({ path }) => path.slice(path.indexOf('/') + 1));
      if (given.length > 0) where += ` Where a name was taken or refused, it has another: ${someOf(given)}.`;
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

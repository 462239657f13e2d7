<!-- @component Where a group was saved, what is in the way there, and how its folder differs from its list. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { SavedPlaces } from '../../app/interface/saving';
  import type { Group } from '../../model/jobs/group';
  import { counted, someOf } from '../../text/units';
  import { on, query, send } from '../client/send';
  import { folders } from './folders.svelte';

  const DIFFERENCES = [
    ['missing', 'It lacks'],
    ['altered', 'It has other bytes in'],
    ['extra', 'It also holds'],
  ] as const;

  interface Props {
    group: Group;
    saved: boolean;
    onsettled(): void;
    /** Is told where the group went. */
    onplace(words?: string): void;
  }

  const { group, saved, onsettled, onplace }: Props = $props();
  const { id, listedAt } = $derived(group);
  const folder = $derived(folders.of(id));
  const blocking = $derived(folders.state.inTheWay.get(id) ?? []);
  let places = $state.raw<SavedPlaces>();

  const where = $derived(places && whereOf(places));
  const sentences = $derived(
    DIFFERENCES.flatMap(([kind, words]) => {
      const paths = places?.folder?.[kind] ?? [];
      return paths.length > 0 ? `${words} ${someOf(paths)}.` : [];
    }),
  );

  function whereOf({ saved, handed, folder, downloads }: SavedPlaces): string {
    const quoted = (names: string[]): string => someOf(names.map((name) => `“${name}”`));
    const parts = downloads
      ? [
          `Saved in “${downloads.subfolder}”, in the browser’s download folder.`,
          downloads.renamed.length &&
            `Where a name was taken or refused, it has another: ${someOf(downloads.renamed)}.`,
        ]
      : [
          saved.length && `Saved in ${quoted(saved)}.`,
          handed.length && `Handed to the browser’s downloads as ${quoted(handed)}.`,
          folder?.elsewhere &&
            `To have all of it in “${folder.name}”, which lacks ${counted(folder.elsewhere, 'file')}, add the link again.`,
        ];
    return parts.filter(Boolean).join(' ');
  }

  async function read(): Promise<void> {
    places = await query('savedPlaces', { job: id });
  }

  $effect(() => {
    void [folder, listedAt];
    places = undefined;
    if (saved) void untrack(read).finally(onsettled);
  });
  $effect(() => onplace(where));
  $effect(() => on('folder-tidied', ({ job }) => job === id && saved && read()));
</script>

{#if blocking.length > 0 && !saved}
  <div class="callout" role="alert">
    <div class="buttons">
      <p>
        The folder has other bytes in {someOf(blocking)}, which KeepBytes did not write. The new version waits
        here. Replacing loses any changes made there.
      </p>
      <button onclick={() => send('replaceInTheWay', { job: id })}>Replace</button>
    </div>
  </div>
{:else if saved && sentences.length > 0}
  <div class="callout">
    <div class="buttons">
      <p>The folder does not match the list. {sentences.join(' ')}</p>
      <button class="quiet" onclick={read}>Check again</button>
    </div>
  </div>
{/if}

<style>
  p {
    flex: 1 1 14rem;
    overflow-wrap: anywhere;
  }
</style>

import { SvelteMap } from 'svelte/reactivity';
import { query } from '../../client/send';
import { library } from '../../state/library.svelte';
import type { Row } from '../../state/row';

/** The paths of each group's files, by its id, with how many files it had when they were read. */
const paths = new SvelteMap<string, { files: number; text: string }>();

/** Without case or accents, which people leave out when they search. */
const folded = (text: string): string =>
  text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();

/** Reads the paths that a search has yet to know. A video's parts have no names to look for. */
export async function readGroupPaths(): Promise<void> {
  for (const { id, kind, tally } of [...library.groups.values()]) {
    if (kind === 'video' || paths.get(id)?.files === tally.files) continue;
    paths.set(id, { files: tally.files, text: paths.get(id)?.text ?? '' });
    const files = await query('filesOfJob', { id });
    paths.set(id, { files: tally.files, text: folded(files.map(({ path }) => path).join('\n')) });
  }
}

/** Whether every word is in a row's name, its link, its source page or the paths of its files. */
export function matcherOf(search: string): (row: Row) => boolean {
  const words = folded(search).split(/\s+/).filter(Boolean);
  if (words.length === 0) return () => true;
  return ({ kind, id, name }) => {
    const group = kind === 'group' ? library.groups.get(id) : undefined;
    const page = group
      ? group.kind === 'video'
        ? group.video.page
        : undefined
      : library.downloads.get(id)?.given.page;
    const own = folded([name, id, page?.title, page?.url].join('\n'));
    const inside = kind === 'group' ? paths.get(id)?.text : undefined;
    return words.every((word) => own.includes(word) || inside?.includes(word));
  };
}

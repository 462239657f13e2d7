import { expectedPath, toldApart } from '../../formats/files/file-place';
import { linksBehindWords } from '../../formats/lists/html-list';
import { readFileText, readImported } from '../../formats/lists/imported-file';
import { sentenceOf, type LinkList, type Rejected } from '../../formats/lists/link-set';
import type { Roles } from '../../formats/lists/tables/manifest-columns';
import { unusable } from '../../formats/unusable';
import { pathOf, type FileSpec } from '../../model/download';
import { keyOf } from '../../model/link';
import { Outcomes } from '../../save/results/addition';
import { additions } from './additions';
import { send } from '../client/send';
import { lookUpAndAdd } from '../collections/look-up';
import { picking } from '../collections/picking.svelte';
import { library } from '../state/library.svelte';
import { rowKey } from '../../model/row';
import { view } from '../state/view.svelte';
import { counted } from '../../text/units';
import { importChecksums } from './checksums';
import { draft } from './draft.svelte';
import { withOptions } from './options';
import { retryFailures } from './results';

/** Starts what stands in the form. Lines that cannot be used stay in the box. */
export async function addDraft(): Promise<void> {
  const text = draft.links;
  if (!text.trim())
    throw unusable('There is no link in the box. Paste one, such as https://example.org/file.zip.');
  // The user may have typed on while that took its time.
  await addText(text, { onTaken: () => (draft.links = draft.links.replace(text, '')) });
}

export async function importFile(file: File): Promise<void> {
  await addText(await readFileText(file), { fileName: file.name });
}

export async function addLinks(files: FileSpec[]): Promise<void> {
  await addList({ files, rejected: [], notes: [] }, {});
}

export { readFileText };

export function linksIn(html: string): string {
  return linksBehindWords(html).join('\n');
}

interface Origin {
  fileName?: string;
  onTaken?(): void;
}

export async function addText(text: string, origin: Origin = {}, roles?: Roles): Promise<void> {
  const read = readImported(text, origin.fileName, roles);
  if (read.kind === 'checksums') {
    await importChecksums(read, origin.fileName);
    origin.onTaken?.();
  } else if (read.question) {
    const retry = (chosen: Roles): Promise<void> =>
      addText(text, origin, new Map([...(roles ?? []), ...chosen]));
    draft.questions = [
      ...draft.questions.filter((other) => other.text !== text),
      { ...read.question, text, retry },
    ];
  } else await addList(read.isResults ? await retryFailures(read) : read, origin);
}

async function addList(
  { files: listed, rejected, given, notes, isResults }: LinkList,
  { onTaken }: Origin,
): Promise<void> {
  if (listed.length + rejected.length + notes.length === 0 && !isResults)
    throw unusable('There is no link in that. Paste one, such as https://example.org/file.zip.');
  const files = await withOptions(listed);
  const [first] = files;
  const outcomes = new Outcomes();
  const refused =
    first && draft.partial
      ? await continueFrom(draft.partial, first, outcomes)
      : await addFiles(files, outcomes);
  for (const { text, problem } of refused) outcomes.ended(text, { kind: 'refused', problem });
  onTaken?.();
  if (files.length > refused.length) draft.clearOptions();
  const left = [...rejected, ...refused];
  draft.append(left.map(({ text }) => text).join('\n'));
  draft.problems = [...draft.problems, ...left];
  draft.note(...notes);
  const links = (given ?? [...files.map(({ url }) => url), ...rejected]).map((each) => outcomes.of(each));
  await additions.add({ at: Date.now(), links });
}

async function continueFrom(partial: File, link: FileSpec, record: Outcomes): Promise<Rejected[]> {
  const unclear = await send('needExpanding', { urls: [link.url] });
  const listing = unclear.length > 0 ? await send('expand', { link }) : { file: link };
  if (!('file' in listing))
    throw unusable('This link names many files. Give the link of the partial file alone.');
  const { file } = listing;
  const key = await send('continueFromFile', { file, partial, paused: draft.options.paused });
  record.ended(link.url, { kind: 'added', key });
  view.sought = rowKey('download', key);
  return [];
}

/** Says what came of them, and returns those that were refused. */
async function addFiles(links: FileSpec[], record: Outcomes): Promise<Rejected[]> {
  const { paused, name, subfolder } = draft.options;
  const existing: string[] = [];
  const renamed: [url: string, path: string][] = [];
  let added = 0;
  const add = async (files: FileSpec[]): Promise<Rejected[]> => {
    for (const file of files) {
      const known = file.name && library.downloads.get(keyOf(file.url));
      if (known && pathOf(known) !== expectedPath(file)) renamed.push([known.key, expectedPath(file)]);
    }
    const outcomes = files.length > 0 ? await send('add', { files, paused }) : [];
    const resigned = new Map(draft.resigned.map((offer) => [offer.key, offer]));
    const rejected = files.flatMap((file, index) => {
      const outcome = outcomes[index];
      if (outcome) record.ended(file.url, outcome);
      if (outcome?.kind === 'added') added++;
      if (outcome?.kind === 'existing') existing.push(outcome.key);
      if (outcome?.kind === 'resigned') resigned.set(outcome.key, { key: outcome.key, file });
      return outcome?.kind === 'refused' ? { text: file.url, problem: outcome.problem } : [];
    });
    draft.resigned = [...resigned.values()];
    return rejected;
  };
  const refused = await lookUpAndAdd(toldApart(links), add, ({ url }, listing) =>
    record.listed(url, listing),
  );
  if (added > 0) draft.note(`Added ${counted(added, 'download')}${paused ? ', paused' : ''}.`);
  if (picking.current && (paused || name || subfolder))
    draft.note('Name, Subfolder and Add paused do not apply to a collection, which has a folder of its own.');
  if (existing[0]) {
    const one = links.length > 1 ? 'One link is' : 'That link is';
    draft.note(
      `${existing.length > 1 ? `${counted(existing.length, 'link')} are` : one} already in the list.`,
    );
    draft.note(...notesOnNewPaths(renamed));
    draft.givenAgain = [...draft.givenAgain, ...existing];
    view.sought = rowKey('download', existing[0]);
  }
  return refused;
}

/** Of links that were in the list under another path. */
function notesOnNewPaths(renamed: [url: string, path: string][]): string[] {
  const paths = (saved: boolean): string[] =>
    renamed.flatMap(([url, path]) =>
      (library.downloads.get(url)?.status.state === 'saved') === saved ? path : [],
    );
  return [
    ...sentenceOf('A save to a folder or ZIP now gives', paths(false)),
    ...sentenceOf('Names that came after their files were saved were not used', paths(true)),
  ];
}

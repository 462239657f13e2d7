// Sends what stands in the form to the app, and shows its report there.
import type { AddOptions, AddReport, PickedCourse } from '../../app/interface/adding';
import type { Offer } from '../../app/interface/collections';
import { linksBehindWords } from '../../formats/lists/html-list';
import { readFileText } from '../../formats/lists/imported-file';
import type { Roles } from '../../formats/lists/tables/manifest-columns';
import { unusable } from '../../formats/unusable';
import type { FileSpec } from '../../model/download';
import type { ListedFile } from '../../model/jobs/listing';
import { rowKey } from '../../model/row';
import { send } from '../client/send';
import { view } from '../state/view.svelte';
import { draft } from './draft.svelte';
import { importedLists } from './imported-lists.svelte';

export { readFileText };

const options = (): AddOptions => ({ ...draft.options, partial: draft.partial });

/** `text` is what the box held at the press. Lines that cannot be used stay in the box. */
export async function addDraft(text: string): Promise<void> {
  if (!text.trim())
    throw unusable('There is no link in the box. Paste one, such as https://example.org/file.zip.');
  // The user may have typed on while that took its time.
  await addText(text, { onTaken: () => (draft.links = draft.links.replace(text, '')) });
}

export async function importFile(file: File): Promise<void> {
  await addText(await readFileText(file), { fileName: file.name });
}

export async function addLinks(files: FileSpec[]): Promise<void> {
  await show(await send('addLinks', { files, options: options() }));
}

export async function addPicked(picked: ListedFile[], fromRow: Offer['fromRow']): Promise<void> {
  await show(await send('addPicked', { picked, fromRow, options: options() }));
}

export async function addCourse(picked: PickedCourse): Promise<void> {
  await show(await send('addCourse', { ...picked, options: options() }));
}

export function linksIn(html: string): string {
  return linksBehindWords(html).join('\n');
}

interface Origin {
  fileName?: string;
  onTaken?(): void;
}

export async function addText(text: string, origin: Origin = {}, roles?: Roles): Promise<void> {
  const report = await send('addText', { text, fileName: origin.fileName, roles, options: options() });
  if (report.question) {
    const retry = (chosen: Roles): Promise<void> =>
      addText(text, origin, new Map([...(roles ?? []), ...chosen]));
    draft.questions = [
      ...draft.questions.filter((other) => other.text !== text),
      { ...report.question, text, retry },
    ];
  } else {
    origin.onTaken?.();
    await show(report);
  }
}

async function show({
  existing,
  resigned,
  rejected,
  notes,
  continued,
  usedOptions,
}: AddReport): Promise<void> {
  if (usedOptions) draft.clearOptions();
  draft.append(rejected.map(({ text }) => text).join('\n'));
  draft.problems = [...draft.problems, ...rejected];
  draft.note(...notes);
  draft.givenAgain = [...draft.givenAgain, ...existing];
  draft.resigned = [...new Map([...draft.resigned, ...resigned].map((offer) => [offer.key, offer])).values()];
  const sought = continued ?? existing[0];
  if (sought) view.sought = rowKey('download', sought);
  await importedLists.load();
}

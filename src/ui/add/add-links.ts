import { readImportedFile } from '../../formats/imported-file';
import type { ChecksumFile } from '../../formats/checksum-file';
import { linksBehindWords } from '../../formats/html-list';
import { parseLinkList, type LinkList, type Rejected } from '../../formats/link-list';
import { unusable } from '../../formats/link-set';
import { checksumOf, isFreed, type Download, type FileSpec } from '../../model/download';
import { keyOf } from '../../model/link';
import { send } from '../client/send';
import { lookUpAndAdd } from '../collections/look-up';
import { filesOf } from '../saving/save-group';
import { library } from '../state/library.svelte';
import { rowKey } from '../state/row';
import { view } from '../state/view.svelte';
import { counted } from '../words/units';
import { checksumLookup, withImportedChecksum } from './checksums';
import { draft } from './draft.svelte';
import { withOptions } from './options';

/** Starts what stands in the form. Lines that cannot be used stay in the box. */
export async function addDraft(): Promise<void> {
  const text = draft.links;
  const list = parseLinkList(text);
  const files = await withOptions(list.files);
  if (files.length === 0 && list.rejected.length === 0 && list.notes.length === 0)
    throw unusable('There is no link in the box. Paste one, such as https://example.org/file.zip.');
  const [file] = files;
  const rejected = file && draft.partial ? await continueFrom(draft.partial, file) : await addFiles(files);
  // The user may have typed on while that took its time.
  draft.links = draft.links.replace(text, '');
  if (files.length > rejected.length) draft.clearOptions();
  report(list, rejected);
}

export async function addText(text: string): Promise<void> {
  const list = parseLinkList(text);
  report(list, await addFiles(list.files));
}

export async function addLinks(files: FileSpec[]): Promise<void> {
  report(parseLinkList(''), await addFiles(files));
}

export function linksIn(html: string): string {
  return linksBehindWords(html).join('\n');
}

export async function importFile(file: File): Promise<void> {
  const imported = await readImportedFile(file);
  if (imported.kind === 'checksums') await applyChecksums(imported, file.name);
  else report(imported, await addFiles(imported.files));
}

async function continueFrom(partial: File, link: FileSpec): Promise<Rejected[]> {
  const unclear = await send('needExpanding', { urls: [link.url] });
  const listing = unclear.length > 0 ? await send('expand', { link }) : { file: link };
  if (!('file' in listing))
    throw unusable('This link names many files. Give the link of the partial file alone.');
  const { file } = listing;
  await send('continueFromFile', { file, partial });
  view.sought = rowKey('download', keyOf(file.url));
  return [];
}

/** Returns those that were refused. */
function addFiles(links: FileSpec[]): Promise<Rejected[]> {
  return lookUpAndAdd(links, addPlainFiles);
}

async function addPlainFiles(given: FileSpec[]): Promise<Rejected[]> {
  const files = given.map(withImportedChecksum());
  const outcomes = files.length > 0 ? await send('add', { files }) : [];
  const existing: string[] = [];
  const refused: Rejected[] = [];
  const resigned = [...draft.resigned];
  for (const [index, file] of files.entries()) {
    const outcome = outcomes[index];
    if (outcome?.kind === 'refused') refused.push({ text: file.url, problem: outcome.problem });
    if (outcome?.kind === 'resigned') resigned.push({ url: outcome.url, file });
    if (outcome?.kind === 'existing') existing.push(outcome.url);
  }
  draft.resigned = [...new Map(resigned.map((offer) => [offer.url, offer])).values()];
  if (existing[0]) {
    const subject = existing.length === 1 ? 'That link is' : `${counted(existing.length, 'link')} are`;
    draft.notes = [
      ...draft.notes,
      `${files.length > 1 ? subject.replace('That', 'One') : subject} already in the list.`,
    ];
    view.sought = rowKey('download', existing[0]);
  }
  return refused;
}

function report({ rejected, notes }: LinkList, refused: Rejected[]): void {
  const left = [...rejected, ...refused];
  draft.append(left.map(({ text }) => text).join('\n'));
  draft.problems = [...draft.problems, ...left.map(({ problem }) => problem)];
  draft.notes = [...draft.notes, ...notes];
}

async function applyChecksums(file: ChecksumFile, fileName: string): Promise<void> {
  draft.importedChecksums = file;
  const lookUp = checksumLookup(file);
  const groups = [...library.groups.values()].filter(({ crawl }) => !crawl);
  const members = (await Promise.all(groups.map(({ id }) => filesOf(id)))).flat();
  const all = new Map([
    ...members.map(({ download }) => [download.url, download] as const),
    ...library.downloads,
  ]);
  const named = [...all.values()].flatMap((download) => {
    const checksum = lookUp(download.given.path ?? download.name);
    return checksum ? { download, checksum } : [];
  });
  const matches = named.filter(({ download }) => takesImportedChecksum(download));
  const spared = named.length - matches.length;
  await Promise.all(
    matches.map(({ download, checksum }) => send('setChecksum', { url: download.url, checksum })),
  );
  draft.notes = [
    ...draft.notes,
    `${fileName} gave a checksum to ${counted(matches.length, 'download')} by name. Links that you add now get theirs too.`,
    ...(spared > 0
      ? [`It was not applied to ${counted(spared, 'download')} already saved or with a checksum.`]
      : []),
    ...(file.signed ? ['Its PGP signature is not checked.'] : []),
  ];
}

/** A name alone does not outrank a checksum that came with the link, unless that one has failed. */
function takesImportedChecksum(download: Download): boolean {
  const [freed, checksum, { problem }] = [isFreed(download), checksumOf(download), download.status];
  return !freed && (!checksum || problem?.kind === 'checksum-mismatch');
}

import { fileNameOf, splitExtension } from '../../../formats/files/file-name';
import { unusable } from '../../../formats/unusable';
import { isFreed, isSavable, storedBytes, type Download, type FileSpec } from '../../../model/download';
import { keyOf } from '../../../model/link';
import { ProblemError } from '../../../model/problem';
import type { Service } from '../../../app/service/service';
import { isWebLink, originOf, siteOf } from '../sites';
import { nameOf, type Item } from '../download-items';
import { holdingSave } from './saving';
import { sourcePageOf } from './take-over/source-page';
import type { Asked, TabRequest } from './take-over/tab-requests';

const BEGINS_WITHIN_MS = 10_000;
const LOOK_EVERY_MS = 20;

/** The file of one of the browser's downloads. */
export async function fileOf(item: Item, { url, headers }: Asked, request?: TabRequest): Promise<FileSpec> {
  const name = nameOf(item) || undefined;
  const offered = fileNameOf(request?.url ?? url, request?.header('content-disposition'));
  // The browser numbers a name that is taken, and will do so again when the file is saved.
  const [stem, extension] = splitExtension(name ?? '');
  const isNumbered = stem.replace(/ ?\(\d+\)$/, '') + extension === offered;
  return {
    url,
    name: isNumbered ? offered : name,
    headers,
    // The browser's list does not say where a download without a referrer began, so it counts as from another site.
    clickedOn: request ? request.page : originOf(item.referrer || 'null'),
    page: await sourcePageOf(item.referrer || request?.page),
    // A page can load any address in a frame, with no click.
    suppliedBy: request?.inFrame ? request.page : undefined,
  };
}

/**
 * Gets a link's file under way, unless it is already: the user expects a file, even if an earlier click brought one.
 * `note` is given the download's key before it can be saved. Throws where the link clashes with stored bytes.
 */
export async function addClicked(
  service: Service,
  file: FileSpec,
  note?: (key: string) => Promise<void>,
): Promise<void> {
  const known = await heldUnder(service, keyOf(file.url));
  // Fetched for the group, it would reach the group's folder a second time, or for a reaped site no folder at all.
  if (known?.groups.length) throw unusable('That link’s file is in the list already, in a group.');
  const goesOn = known && known.status.state !== 'saved';
  if (goesOn && isSavable(known))
    throw unusable('That link’s file is in the list already, and has yet to be saved.');
  if (goesOn) await service.commands.replaceLink({ key: known.key, link: file });
  const key = goesOn ? known.key : await addAnew(service, file);
  if (note) await holdingSave(key, () => note(key));
}

/** Adds a download of its own, beside any unsaved one of the same address, and returns its key. */
export async function addAnew(service: Service, file: FileSpec): Promise<string> {
  const { commands } = service;
  const known = await heldUnder(service, keyOf(file.url));
  // The link may give another file by now, so the saved one's name and checksum go with its row.
  if (known && isFreed(known) && known.name === (file.name ?? known.name))
    await commands.remove({ targets: { keys: [known.key] } });
  const [outcome] = await commands.add({ files: [file], anew: true });
  if (outcome!.kind === 'refused') throw new ProblemError(outcome!.problem);
  return outcome!.key;
}

async function heldUnder({ commands, storage }: Service, key: string): Promise<Download | undefined> {
  const removals = (await storage.removals()).filter(({ keys }) => keys.includes(key));
  await commands.finishRemovals({ ids: removals.map(({ id }) => id) });
  return (await storage.downloads([key]))[0];
}

/** Starts a download beyond the queue's limit. Gives it once it `hasBegun`, or nothing if it does not do so promptly. */
export async function beginsWell(
  { commands, storage }: Service,
  key: string,
  hasBegun: (download: Download) => boolean,
): Promise<Download | undefined> {
  await commands.startNow({ key });
  for (const deadline = Date.now() + BEGINS_WITHIN_MS; Date.now() < deadline;) {
    const [download] = await storage.downloads([key]);
    if (!download || download.status.state === 'blocked') break;
    if (hasBegun(download)) return download;
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
  }
  return undefined;
}

/** Whether a stopped download has taken the link, which the engine holds against its bytes, and is moving again. */
export async function carryOn(service: Service, twin: Download, file: FileSpec): Promise<boolean> {
  const { key } = twin;
  try {
    await heldUnder(service, key);
    await service.commands.replaceLink({ key, link: file });
  } catch {
    return false;
  }
  const moves = (now: Download): boolean => storedBytes(now) > storedBytes(twin) || isSavable(now);
  return (await beginsWell(service, key, moves)) !== undefined;
}

/** The downloads of this length that have stored bytes and are not running. */
export async function stoppedOfLength({ storage }: Service, total: number): Promise<Download[]> {
  return (await storage.downloadsIn(['blocked', 'waiting', 'paused', 'queued'])).filter(
    (download) => download.total === total && download.stored.length > 0 && !isSavable(download),
  );
}

/** Whether a new link most likely names the download's file, as after its old one expired. */
export function isTwin(download: Download, file: FileSpec): boolean {
  const sitesOf = ({ url, headers }: FileSpec): string[] =>
    [url, headers?.referer].filter(isWebLink).map(siteOf);
  const pathOf = (link: string): string => new URL(link).pathname;
  return (
    (download.name === file.name || (!download.given.name && pathOf(download.key) === pathOf(file.url))) &&
    download.sources.flatMap(sitesOf).some((site) => sitesOf(file).includes(site))
  );
}

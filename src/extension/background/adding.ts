import { unusable } from '../../formats/unusable';
import { isSavable, type Download, type FileSpec } from '../../model/download';
import { keyOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import { readDownloads, readInStates, readRemovals } from '../../store/reads';
import type { Service } from '../../worker/service';
import { isWebLink, siteOf } from '../sites';

const FIRST_REPLY_MS = 4000;
const LOOK_EVERY_MS = 50;

/**
 * Gets the file under way, as a click does: the user expects a file, even if an earlier click brought one. Returns
 * the key of a download that it made, and throws where the link clashes with stored bytes.
 */
export async function addClicked(
  service: Service,
  file: FileSpec,
  stopped?: Download,
): Promise<string | undefined> {
  const { commands, database } = service;
  const url = stopped?.url ?? keyOf(file.url);
  const removals = (await readRemovals(database)).filter(({ urls }) => urls.includes(url));
  await commands.finishRemovals({ ids: removals.map(({ id }) => id) });
  const [known] = await readDownloads(database, [url]);
  // Fetched for the group, it would reach the group's folder a second time, or for a reaped site no folder at all.
  if (known?.groups.length && !stopped)
    throw unusable('That link’s file is in the list already, in a group.');
  if (known && known.status.state !== 'saved') {
    if (isSavable(known)) throw unusable('That link’s file is in the list already, and has yet to be saved.');
    await commands.replaceLink({ url, link: file });
    return undefined;
  }
  // The link may give another file by now, so the saved one's name and checksum go with its row.
  if (known) await commands.remove({ targets: { urls: [url] } });
  const [outcome] = await commands.add({ files: [file], separately: true });
  if (outcome?.kind === 'refused') throw new ProblemError(outcome.problem);
  return keyOf(file.url);
}

/**
 * Whether a new download has accepted its first reply, or only waits for its turn. The probes may have been a link's
 * last uses, and the engine refuses some replies that they do not look at.
 */
export async function beginsWell({ database }: Service, url: string): Promise<boolean> {
  const deadline = Date.now() + FIRST_REPLY_MS;
  for (;;) {
    const [download] = await readDownloads(database, [url]);
    if (!download || download.status.state === 'blocked') return false;
    if (download.version) return true;
    const { problem } = download.status;
    if (Date.now() >= deadline) return !problem || problem.kind === 'outside-hours';
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
  }
}

/** The stopped download that a new link most likely names, as after its old one expired. The engine checks the bytes. */
export async function stoppedTwinOf(
  { database }: Service,
  file: FileSpec,
  total: number,
): Promise<Download | undefined> {
  const stopped = await readInStates(database, ['blocked', 'waiting', 'paused']);
  const sitesOf = ({ url, headers }: FileSpec): string[] =>
    [url, headers?.referer].filter(isWebLink).map(siteOf);
  const pathOf = (link: string): string => new URL(link).pathname;
  return stopped.find(
    (download) =>
      download.total === total &&
      download.stored.length > 0 &&
      (download.name === file.name || (!download.given.name && pathOf(download.url) === pathOf(file.url))) &&
      download.sources.flatMap(sitesOf).some((site) => sitesOf(file).includes(site)),
  );
}

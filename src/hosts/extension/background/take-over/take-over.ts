// Takes over the browser's own downloads. Its copy runs until ours is receiving the same file, and on any doubt it stays.
import type { Download, FileSpec } from '../../../../model/download';
import type { Service } from '../../../../app/service/service';
import { isHarmless } from '../../danger';
import { isWebLink, siteOf } from '../../sites';
import { addAnew, beginsWell, carryOn, fileOf, isTwin, stoppedOfLength } from '../adding';
import { unlessPlacedByUser } from './chosen-place';
import { tied } from './clicked-file';
import { downloadWhen, hasEnded, type Item } from '../../download-items';
import { withFirstReply } from './first-reply';
import { hasValidator, isSameFile, lengthOf } from './identity';
import { isBeingLeft } from './leave';
import { tellOfNewLink, tellOfTakeOver } from '../notices';
import { holdingSave } from '../saving';
import { takeTabRequest, type TabRequest } from './tab-requests';
import { noteUnrepeatable } from './take-up';

export async function takeOver(service: Service, created: Item & { cookieStoreId?: string }): Promise<void> {
  const { id, url, finalUrl = url, referrer, incognito, cookieStoreId = 'firefox-default' } = created;
  // A container tab in Firefox has cookies that the background lacks.
  if (created.byExtensionId || incognito || cookieStoreId !== 'firefox-default') return;
  const isLeft = isBeingLeft(url);
  const request = await takeTabRequest(created);
  if (request && !request.link) await noteUnrepeatable(id);
  if (isLeft || !request?.link || !canBeRepeated(request)) return;

  const { enabled, fromBytes, exceptSites } = service.engine.settings().takeOver;
  const sites = [request.link.url, finalUrl, referrer].filter(isWebLink).map(siteOf);
  if (!enabled || sites.some((site) => exceptSites.includes(site))) return;
  const total = lengthOf(request);
  const stopped = await stoppedOfLength(service, total);
  if (total < fromBytes && stopped.length === 0) return;
  const item = await unlessPlacedByUser(created);
  if (!item || !isOpen(item) || (item.totalBytes > 0 && item.totalBytes !== total)) return;

  // A link that works once may have led to an address that lasts.
  const ways = request.link.url === request.url ? [request.link] : [request.link, request];
  const files = await Promise.all(ways.map((way) => fileOf(item, way, request)));
  const twin = stopped.find((download) => isTwin(download, files[0]!));
  if (twin && (await renew(service, id, twin, files[0]!))) return;
  if (total < fromBytes) return;
  for (const file of files)
    if (await withFirstReply(service.send, file, request, () => replace(service, id, file, request))) return;
}

/** Without a validator, nothing shows that a second reply is of the same file. */
function canBeRepeated(request: TabRequest): boolean {
  return (
    request.status === 200 &&
    !request.isAmbiguous &&
    request.header('accept-ranges') !== 'none' &&
    lengthOf(request) > 0 &&
    hasValidator(request)
  );
}

/** Still running, and neither another extension's nor flagged. */
function isOpen(item: Item | undefined): boolean {
  return item !== undefined && !hasEnded(item) && !item.byExtensionId && isHarmless(item);
}

/** Leaves exactly one of the two downloads: a new one of ours, or the browser's. */
async function replace(service: Service, id: number, file: FileSpec, request: TabRequest): Promise<true> {
  if (!isOpen(await downloadWhen(id))) return true;
  const key = await addAnew(service, tied(file, request));
  await holdingSave(key, async () => {
    const isClicked = ({ total, version }: Download): boolean => {
      const validators = { etag: version?.etag, 'last-modified': version?.lastModified };
      const header = (name: string): string | undefined => validators[name as keyof typeof validators];
      return total === lengthOf(request) && isSameFile(request, { header });
    };
    const begun = await beginsWell(service, key, ({ version }) => version !== undefined);
    if (begun && isClicked(begun) && (await endBrowsersCopy(id))) await tellOfTakeOver(begun);
    else await service.commands.remove({ targets: { keys: [key] } });
  });
  return true;
}

/** Carries a stopped download on by the clicked link. Its save waits, since the browser's copy holds the file's name. */
function renew(service: Service, id: number, twin: Download, file: FileSpec): Promise<boolean> {
  return holdingSave(twin.key, async () => {
    const goesOn = await carryOn(service, twin, file);
    if (goesOn && (await endBrowsersCopy(id))) await tellOfNewLink(twin);
    return goesOn;
  });
}

/** False where the browser has finished or flagged it, or the user has cancelled it. */
async function endBrowsersCopy(id: number): Promise<boolean> {
  const item = await downloadWhen(id);
  const hasFailed = item?.state === 'interrupted' && /^(NETWORK|SERVER)_/.test(item.error ?? '');
  if (!hasFailed && !isOpen(item)) return false;
  // It is too late to cancel one whose file is being put in place, though that still counts as in progress.
  await chrome.downloads.cancel(id).catch(() => undefined);
  if ((await downloadWhen(id, hasEnded))?.state === 'complete') return false;
  await chrome.downloads.erase({ id });
  return true;
}

// Takes over the browser's own downloads. Its copy runs until ours is known to work, and on any doubt it stays.
import { fileNameOf, splitExtension } from '../../formats/file-name';
import { unusable } from '../../formats/unusable';
import type { FileSpec } from '../../model/download';
import type { Service } from '../../worker/service';
import { isWebLink, originOf, siteOf } from '../sites';
import { addClicked, beginsWell, stoppedTwinOf } from './adding';
import { downloadWhen, isHarmless } from './browser-downloads';
import { givesSameFile } from './probe';
import { takeTabRequest, type TabRequest } from './tab-requests';

type Item = chrome.downloads.DownloadItem & { cookieStoreId?: string };

/** Types that a browser may flag for what they are. Chromium judges that only once the download is let go. */
const PROGRAM =
  /\.(apk|app|bat|cfg|cmd|com|cpl|crx|deb|desktop|dex|dll|dmg|drv|exe|hta|ini|jar|jnlp|jse?|lnk|msi|msix|pkg|pl|ps1|py[cw]?|rb|reg|rpm|run|scf|scr|(ba|c|k|tc)?sh|swf|sys|url|vb[es]?|wsf|xpi)$/i;
const UNREPEATABLE = 'unrepeatable';
const MOST_UNREPEATABLE = 1000;

/** `letGo` ends the browser's wait for this extension, where it waits. */
export async function takeOver(service: Service, item: Item, letGo: () => void): Promise<void> {
  const url = item.finalUrl ?? item.url;
  // A container tab in Firefox has cookies that the background lacks.
  const isOwnProfile = !item.incognito && (item.cookieStoreId ?? 'firefox-default') === 'firefox-default';
  if (!isWebLink(url) || !isOwnProfile || item.byExtensionId || !isHarmless(item)) return;
  const request = takeTabRequest(item);
  if (request && !request.link) await noteUnrepeatable(item.id);
  if (!request?.link || request.status !== 200 || request.header('accept-ranges') === 'none') return;

  const { enabled, fromBytes, exceptSites } = service.engine.settings().takeOver;
  const sites = [request.link, url, item.referrer].filter(isWebLink).map(siteOf);
  if (!enabled || sites.some((site) => exceptSites.includes(site))) return;
  const total = Number(request.header('content-length'));
  const clicked = fileOf(item, request.link, request);
  const stopped = await stoppedTwinOf(service, clicked, total);
  if (!total || (total < fromBytes && !stopped)) return;

  const file = await firstThatWorks(service, [clicked, { ...clicked, url }], total, request);
  if (!file) return;
  if (PROGRAM.test(item.filename)) {
    letGo();
    await downloadWhen(item.id, ({ filename, state }) => filename !== '' || state !== 'in_progress');
  }
  if (!(await isStillWanted(item.id))) return;
  const added = await addClicked(service, file, stopped).catch((error: unknown) => {
    if (!stopped || stopped.url === file.url || total < fromBytes) throw error;
    return addClicked(service, file);
  });
  const wanted = (!added || (await beginsWell(service, added))) && (await isStillWanted(item.id));
  if (wanted) await chrome.downloads.cancel(item.id).catch(() => undefined);
  // The browser may have finished, or the user cancelled, meanwhile.
  if (wanted && (await downloadWhen(item.id))?.state !== 'complete')
    await chrome.downloads.erase({ id: item.id });
  else if (added) await service.commands.remove({ targets: { urls: [added] } });
}

/** Fetches afresh a download that failed in the browser, whose partial file an extension cannot read. */
export async function takeUp(service: Service, id: number): Promise<void> {
  const item = await downloadWhen(id);
  if (!item) return;
  if ((await unrepeatable()).includes(id))
    throw unusable(
      'That download answered a form, which KeepBytes does not send again. Start it on its page.',
    );
  await addClicked(service, fileOf(item, item.url));
  await chrome.downloads.erase({ id });
}

function fileOf({ filename, referrer }: Item, url: string, request?: TabRequest): FileSpec {
  const name = filename.split(/[/\\]/).at(-1) || undefined;
  const offered = fileNameOf(request?.url ?? url, request?.header('content-disposition'));
  // The browser numbers a name that is taken, and will do so again when the file is saved.
  const [stem, extension] = splitExtension(name ?? '');
  const isNumbered = stem.replace(/ ?\(\d+\)$/, '') + extension === offered;
  return {
    url,
    name: isNumbered ? offered : name,
    headers: referrer ? { referer: referrer } : undefined,
    // The browser's list does not say where a download without a referrer began, so it counts as from another site.
    clickedOn: request ? request.page : originOf(referrer || 'null'),
    // A page can load any address in a frame, with no click.
    suppliedBy: request?.inFrame ? request.page : undefined,
  };
}

/** A link that works once may have led to an address that lasts. */
async function firstThatWorks(
  { send }: Service,
  [clicked, final]: [FileSpec, FileSpec],
  total: number,
  request: TabRequest,
): Promise<FileSpec | undefined> {
  if (await givesSameFile(send, clicked, total, request)) return clicked;
  return clicked.url !== request.url && (await givesSameFile(send, final, total, request))
    ? final
    : undefined;
}

async function isStillWanted(id: number): Promise<boolean> {
  const item = await downloadWhen(id);
  return item?.state === 'in_progress' && isHarmless(item);
}

async function unrepeatable(): Promise<number[]> {
  return (await chrome.storage.local.get<{ [UNREPEATABLE]?: number[] }>(UNREPEATABLE))[UNREPEATABLE] ?? [];
}

function noteUnrepeatable(id: number): Promise<void> {
  return navigator.locks.request(UNREPEATABLE, async () =>
    chrome.storage.local.set({ [UNREPEATABLE]: [...(await unrepeatable()), id].slice(-MOST_UNREPEATABLE) }),
  );
}

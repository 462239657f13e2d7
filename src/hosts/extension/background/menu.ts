import type { Service } from '../../../app/service/service';
import { openPage } from '../open-page';
import { isWebLink, originOf, headersOfClick } from '../sites';
import { addClicked } from './adding';
import { sourcePageOf } from './take-over/source-page';

const ITEMS = {
  link: ['link', 'Download link with KeepBytes'],
  image: ['image', 'Download image with KeepBytes'],
  video: ['video', 'Download video with KeepBytes'],
  audio: ['audio', 'Download audio with KeepBytes'],
  pick: ['page', 'Pick files from this page'],
  reap: ['page', 'Reap this site'],
} as const;

export async function createMenu(): Promise<void> {
  await chrome.contextMenus.removeAll();
  for (const [id, [context, title]] of Object.entries(ITEMS))
    chrome.contextMenus.create({ id, title, contexts: [context], documentUrlPatterns: ['*://*/*'] });
}

export async function onMenuClick(
  service: Service,
  { menuItemId, pageUrl = '', frameUrl, linkUrl, srcUrl }: chrome.contextMenus.OnClickData,
  tab?: chrome.tabs.Tab,
): Promise<unknown> {
  const url = (menuItemId === 'link' ? linkUrl : srcUrl) ?? '';
  if (menuItemId === 'reap') return openPage({ reap: pageUrl });
  // A player's `blob:` address is no file, but the page may have loaded a playlist.
  if (menuItemId === 'pick' || url.startsWith('blob:')) return openPage({ pick: `${tab?.id}` });
  const [needsLookUp] = await service.commands.needExpanding({ urls: [url] });
  const page = frameUrl ?? pageUrl;
  const inPage = (): Promise<unknown> => openPage({ link: url, page });
  if (!isWebLink(url) || needsLookUp !== undefined) return inPage();
  const file = { url, headers: headersOfClick(page, url), clickedOn: originOf(page) };
  return addClicked(service, { ...file, page: await sourcePageOf(pageUrl) }).catch(inPage);
}

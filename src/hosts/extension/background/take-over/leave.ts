// Gives a download back to the browser. The link may not work twice, so ours goes only once the browser's has begun.
import type { Service } from '../../../../app/service/service';
import { isSavable, type Download } from '../../../../model/download';
import { keyOf } from '../../../../model/link';
import { discard, whenNamed } from '../../download-items';
import { downloadListed } from '../download-listed';
import { holdingSave } from '../saving';
import { untilStreamEnded } from '../streamed-saves';
import { tabShowing } from './source-page';

/** A tab's, where the click is made. */
declare const document: { createElement(tag: 'a'): { click(): void } };

const LISTED_WITHIN_MS = 10_000;

const leaving = new Set<string>();

/** Such a download must not be taken over again. */
export function isBeingLeft(url: string): boolean {
  return leaving.has(keyOf(url));
}

/** False where the browser cannot get the file, and ours goes on. */
export async function leaveToBrowser({ commands }: Service, download: Download): Promise<boolean> {
  const { key, sources, total, status, given } = download;
  const { url } = sources[0]!;
  if (status.state === 'saved' || isSavable(download)) return true;
  if (isBeingLeft(url)) return true;
  let isLeft = false;
  leaving.add(keyOf(url));
  await holdingSave(key, async () => {
    // A save that follows the download has the file's name, so the browser would number its own.
    await commands.saveWhenDone({ key });
    await untilStreamEnded(key);
    for (const start of [() => chrome.downloads.download({ url }), () => clickOnPage(url, given.page?.url)]) {
      const id = await start().catch(() => undefined);
      if (id === undefined) continue;
      const item = await whenNamed(id);
      isLeft = item !== undefined && item.state !== 'interrupted' && item.totalBytes === total;
      if (isLeft) return commands.remove({ targets: { keys: [key] } });
      await discard(id);
      if (item?.error === 'USER_CANCELED') break;
    }
    await commands.saveWhenDone({ key, wish: given.saveWhenDone });
  }).finally(() => leaving.delete(keyOf(url)));
  return isLeft;
}

/** A download that an extension starts has no Referer, which some sites insist on. */
async function clickOnPage(url: string, page?: string): Promise<number | undefined> {
  const tabId = (await tabShowing(page))?.id;
  if (tabId === undefined) return undefined;
  const func = (href: string): void =>
    Object.assign(document.createElement('a'), { href, download: '', target: '_self' }).click();
  return downloadListed(url, LISTED_WITHIN_MS, () =>
    chrome.scripting.executeScript({ target: { tabId }, func, args: [url] }),
  );
}

import type { Item } from '../download-items';

/** The id of the download that the browser makes of an address, which `open` opens. */
export function downloadListed(
  address: string,
  withinMs: number,
  open: () => Promise<unknown>,
): Promise<number> {
  const { promise, resolve, reject } = Promise.withResolvers<number>();
  const hear = ({ id, url }: Item): void => void (url === address && resolve(id));
  const timer = setTimeout(() => reject(new Error('The browser began no download')), withinMs);
  chrome.downloads.onCreated.addListener(hear);
  open().catch(reject);
  return promise.finally(() => {
    clearTimeout(timer);
    chrome.downloads.onCreated.removeListener(hear);
  });
}

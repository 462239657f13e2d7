// After a crash, only the browser's own list knows which saves it had finished. A tag in each blob URL finds them there.
import { sha256 } from 'hash-wasm';

type Item = chrome.downloads.DownloadItem;

let earlier: Promise<Map<string, Item>> | undefined;

/** A hash, since the browser's list must not hold a link's secrets. */
export function tagOf(id: string, path: string): Promise<string> {
  return sha256(`${id} ${path}`);
}

/** The last save with this tag from before the background started. */
export async function earlierSave(tag: string): Promise<Item | undefined> {
  earlier ??= chrome.downloads
    .search({ urlRegex: `^blob:${location.origin}/.*#`, orderBy: ['startTime'], limit: 0 })
    .then((items) => new Map(items.map((item) => [item.url.replace(/.*#/, ''), item])));
  return (await earlier).get(tag);
}

// After a crash, only the browser's own list knows which saves it had finished. A tag in each address finds them there.
import { sha256 } from 'hash-wasm';
import type { Item } from '../download-items';

let earlier: Promise<Map<string, Item>> | undefined;

/** A hash, since the browser's list must not hold a link's secrets. */
export function tagOf(id: string, path: string): Promise<string> {
  return sha256(`${id} ${path}`);
}

/** The last save with this tag that nothing saw to its end, as from before the background started. */
export async function earlierSave(tag: string): Promise<Item | undefined> {
  return (await byTag()).get(tag);
}

export async function noteLateSave(item: Item): Promise<void> {
  (await byTag()).set(tagIn(item), item);
}

function byTag(): Promise<Map<string, Item>> {
  return (earlier ??= chrome.downloads
    .search({ urlRegex: `^(blob:)?${location.origin}/.*[#?]`, orderBy: ['startTime'], limit: 0 })
    .then((items) => new Map(items.map((item) => [tagIn(item), item]))));
}

function tagIn({ url }: Item): string {
  return url.replace(/.*[#?]/, '');
}

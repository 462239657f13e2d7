import { safePath } from '../../../formats/files/paths';
import type { Entry } from '../../../jobs/entries/entry';
import { SaveCancelled, type Destination } from '../../../save/save';
import { offerStream, STREAMS } from '../../browser/streaming/streams';
import { call } from '../calls';
import { isHarmless } from '../danger';
import { withHiddenDocument } from './blob-urls';
import { insistingOn, startUnasked, withNameOf } from './browser-downloads';
import { downloadWhen, hasEnded, whenNamed, type Item } from '../download-items';
import { downloadListed } from './download-listed';
import { earlierSave, tagOf } from './earlier-saves';
import { keysOfStreams } from './list-pauses';
import { isPlain } from './plain-paths';
import { untilReleased } from './saving';

/** Where the browser has not listed the download by then, it never will. */
const LISTED_WITHIN_MS = 20_000;
/** By then the browser has asked for the name, though its dialog may still be open. */
const NAMED_WITHIN_MS = 10_000;

/** By the key of each download that one follows. */
const streams = new Map<string, Promise<unknown>>();

export async function untilStreamEnded(key: string): Promise<void> {
  await streams.get(key)?.catch(() => undefined);
}

/** The browser's download folder, for a file that is still arriving. It shows in the browser's list meanwhile. */
export const streamedDownloads: Destination = {
  confirms: true,
  async write(entry, { signal }) {
    for (const { download } of entry.holds ?? []) await untilReleased(download.key);
    const path = safePath(entry.path);
    // A browser that refuses a stream's path does not say so, and puts the file elsewhere.
    if (path.includes('/') && !isPlain(path)) throw new Error('The browser may refuse this path');
    const tag = await tagOf(entry.id ?? crypto.randomUUID(), path);
    const earlier = await earlierSave(tag);
    if (earlier?.state === 'complete' && earlier.exists && earlier.fileSize === entry.size)
      return withNameOf(earlier, path);
    signal.throwIfAborted();
    const keys = (entry.holds ?? []).map(({ download }) => download.key);
    const streaming = withHiddenDocument(() => stream({ ...entry, path }, tag, signal));
    for (const key of keys) streams.set(key, streaming);
    return withNameOf(await streaming.finally(() => keys.forEach((key) => streams.delete(key))), path);
  },
};

/** Erases what a crash has left of earlier streams, and so their partial files. The browser may list them late. */
export function eraseDeadStreams(): void {
  const erase = ({ id, url, state, startTime }: Item): void => {
    const isDead = state === 'interrupted' && Date.parse(startTime) < performance.timeOrigin;
    if (isDead && url.startsWith(STREAMS)) void chrome.downloads.erase({ id });
  };
  chrome.downloads.onCreated.addListener(erase);
  // A search by state misses what a crash has interrupted.
  void chrome.downloads.search({ query: [STREAMS], limit: 0 }).then((items) => items.forEach(erase));
}

async function stream(entry: Entry, tag: string, signal: AbortSignal): Promise<Item> {
  const over = new AbortController();
  const { address, ended } = offerStream(entry, AbortSignal.any([signal, over.signal]), tag);
  // That the browser has stopped reading says nothing of why. Its list does.
  const failed = ended.then(
    () => undefined,
    (error: unknown) => (error instanceof SaveCancelled ? undefined : (error as Error)),
  );
  let id: number | undefined;
  let listedAs = NaN;
  try {
    id = listedAs = await begin(address, entry);
    keysOfStreams.set(
      id,
      (entry.holds ?? []).map(({ download }) => download.key),
    );
    await Promise.race([failed, downloadWhen(id, hasEnded)]).then((first) => {
      if (first instanceof Error) throw first;
    });
    const item = await downloadWhen(id, (now) => hasEnded(now) || !isHarmless(now));
    if (item?.state === 'complete') return item;
    if (!item || item.error === 'USER_CANCELED') {
      id = undefined;
      throw new SaveCancelled();
    }
    throw new Error(`The browser reports ${item.error ?? item.danger}`);
  } catch (error) {
    if (id !== undefined) await discard(id);
    throw error;
  } finally {
    keysOfStreams.delete(listedAs);
    over.abort();
  }
}

/** A stream's headers can name its file, but no folder. */
function begin(address: string, { path: filename, holds }: Entry): Promise<number> {
  if (!filename.includes('/')) return listed(address);
  return insistingOn({ filename, conflictAction: 'uniquify' }, address, async () => {
    const id = await (holds?.[0]?.group === undefined ? listed(address) : listedUnasked(address, filename));
    await whenNamed(id, NAMED_WITHIN_MS);
    return id;
  });
}

/** Where the browser asks where to save, only the first file of a group gets a dialog, and that one goes on. */
async function listedUnasked(address: string, path: string): Promise<number> {
  let begun: Promise<number> | undefined;
  return startUnasked(path, () => (begun = listed(address))).catch(
    (error: unknown) => begun ?? Promise.reject(error),
  );
}

/** Opens the address, and gives the id of the download that the browser makes of it. */
function listed(address: string): Promise<number> {
  return downloadListed(address, LISTED_WITHIN_MS, () => call('openFrame', address));
}

/** The download's own row says what became of it. */
async function discard(id: number): Promise<void> {
  await chrome.downloads.cancel(id).catch(() => undefined);
  await chrome.downloads.erase({ id });
}

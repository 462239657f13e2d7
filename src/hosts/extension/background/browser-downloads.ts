import { Mutex } from '../../../lib/waiting';
import { blobOf } from '../../../lib/content';
import { segmentsOf } from '../../../formats/files/paths';
import type { Destination } from '../../../save/save';
import { isHarmless } from '../danger';
import { withBlobUrl } from './blob-urls';
import { discard, downloadWhen, hasEnded, nameOf, UNASKED_MS, whenNamed, type Item } from '../download-items';
import { earlierSave, noteLateSave, tagOf } from './earlier-saves';
import { pathsToTry } from './plain-paths';

type Suggestion = Required<chrome.downloads.FilenameSuggestion>;

const CAUSES: Record<string, string> = {
  FILE_NO_SPACE: 'the disk is full',
  FILE_ACCESS_DENIED: 'it may not write to its download folder',
  FILE_NAME_TOO_LONG: 'the name is too long',
  FILE_TOO_LARGE: 'the disk cannot hold a file of this size',
  FILE_BLOCKED: 'a policy blocks it',
  FILE_VIRUS_INFECTED: 'a virus scanner objects to it',
  USER_CANCELED: 'the save was cancelled',
};
const ASKS = 'it asks where to save each file, and Save to folder asks once for the whole group';
/** A busy browser may be slow to name a file, but not this slow. */
const ASKING_MS = 3000;
/** How long it is believed that the browser does not ask. */
const TRUSTED_MS = 10_000;
/** What Chromium calls a blob for which it has no name. */
const UUID = /[\da-f]{8}(-[\da-f]{4}){4}[\da-f]{8}$/;

class RefusedName extends Error {}

/** What each running save asked for, by its blob URL. */
const namesAskedFor = new Map<string, Suggestion>();
const naming = new Mutex();
let othersListen = false;
let asks = false;
let unaskedAt = -Infinity;

/** The user may have changed the browser's setting. */
export function forgetThatBrowserAsks(): void {
  asks = false;
}

/** The browser's download folder. */
export const browserDownloads = destination(startOne);

/** The same for the files of a group, which do not each get a dialog where the browser asks where to save. */
export const groupDownloads = destination((options) =>
  startUnasked(options.filename!, () => startOne(options)),
);

type Start = (options: chrome.downloads.DownloadOptions) => Promise<number>;

function destination(start: Start): Destination {
  return {
    confirms: true,
    async write(entry, watch) {
      const blob = await blobOf(entry, watch);
      const wanted = segmentsOf(entry.path).join('/');
      const tag = await tagOf(entry.id ?? crypto.randomUUID(), wanted);
      const earlier = await earlierSave(tag);
      if (earlier?.state === 'complete' && earlier.exists && earlier.fileSize === blob.size)
        return withNameOf(earlier, wanted);
      // A crash may leave an empty file under the name that the save had been given.
      const left = earlier?.error === 'CRASH' && earlier.filename ? earlier : undefined;
      // Under this type the browser leaves the name's extension alone.
      return withBlobUrl(new Blob([blob], { type: 'application/octet-stream' }), async (url) => {
        let refusal: unknown;
        for (const path of pathsToTry(wanted)) {
          const name: Suggestion = left
            ? { filename: withNameOf(left, path), conflictAction: 'overwrite' }
            : { filename: path, conflictAction: 'uniquify' };
          try {
            const item = await download(start, `${url}#${tag}`, name);
            if (item.fileSize !== blob.size)
              throw new Error(`it wrote ${item.fileSize} of ${blob.size} bytes`);
            return withNameOf(item, path);
          } catch (error) {
            if (!(error instanceof RefusedName)) throw error;
            refusal = error;
          }
        }
        throw refusal;
      });
    },
  };
}

/** The browser numbers a name that is taken. */
export function withNameOf(item: Item, path: string): string {
  return path.replace(/[^/]*$/, () => nameOf(item));
}

/**
 * While any extension listens for names, Chromium forgets the ones that all extensions asked for. So this one listens
 * only while it saves, and only once another is seen to.
 */
async function download(start: Start, url: string, name: Suggestion): Promise<Item> {
  const { onDeterminingFilename: event } = chrome.downloads;
  const insists = othersListen;
  const begin = (): Promise<number> =>
    start({ url, ...name, saveAs: false }).then((started) => whenNamed(started).then(() => started));
  const id = await (insists ? insistingOn(name, url, begin) : begin());
  const isUnnamed = (item?: Item): boolean => UUID.test(item?.filename ?? '') && !UUID.test(name.filename);
  const item = await downloadWhen(
    id,
    (now) => hasEnded(now) || !isHarmless(now) || (!insists && isUnnamed(now)),
  );
  if (event && !insists && isUnnamed(item)) {
    othersListen = true;
    await discard(id);
    return download(start, url, name);
  }
  if (item?.state !== 'complete') throw new Error(causeOf(item));
  return item;
}

/** Gives the download of `url` this name, if the browser asks for one during `work`. */
export async function insistingOn<T>(name: Suggestion, url: string, work: () => Promise<T>): Promise<T> {
  const { onDeterminingFilename: event } = chrome.downloads;
  if (namesAskedFor.set(url, name).size === 1) event.addListener(insistOnName);
  try {
    // The browser takes calls in order, so it has the listener once it has answered this one.
    await chrome.runtime.getPlatformInfo();
    return await work();
  } finally {
    if (namesAskedFor.delete(url) && namesAskedFor.size === 0) event.removeListener(insistOnName);
  }
}

function insistOnName({ url }: Item, suggest: (name?: Suggestion) => void): void {
  suggest(namesAskedFor.get(url));
}

function startOne(options: chrome.downloads.DownloadOptions): Promise<number> {
  return chrome.downloads.download(options).catch(({ message }: Error) => {
    throw new RefusedName(message);
  });
}

/** One file goes first, and shows whether the browser asks. */
export async function startUnasked(path: string, start: () => Promise<number>): Promise<number> {
  const first = await naming.run(async () => {
    if (asks) throw new Error(ASKS);
    if (Date.now() - unaskedAt < TRUSTED_MS) return undefined;
    const id = await start();
    const since = Date.now();
    const item = await whenNamed(id, ASKING_MS);
    const folder = path.replace(/[^/]*$/, '');
    const isPlaced = item?.filename.replaceAll('\\', '/').includes(`/${folder}`);
    const isPrompt = Date.now() - since < UNASKED_MS;
    asks = item?.error === 'USER_CANCELED' || (!isPrompt && !isPlaced && !item?.error);
    if (!asks) {
      if (isPrompt) unaskedAt = Date.now();
      return id;
    }
    // An extension cannot close the dialog. The file keeps its bytes, to be saved with the others.
    void downloadWhen(id, hasEnded).then((late) => late && noteLateSave(late));
    throw new Error(ASKS);
  });
  return first ?? start();
}

function causeOf(item: Item | undefined): string {
  if (item?.state === 'in_progress')
    return 'it holds the file back as possibly dangerous, and asks in its own list';
  const error = item?.error ?? 'USER_CANCELED';
  return CAUSES[error] ?? `it reports ${error}`;
}

import { segmentsOf } from '../../save/paths';
import { blobOf } from '../../save/entry';
import type { Destination } from '../../save/save';
import { withBlobUrl } from './blob-urls';
import { earlierSave, tagOf } from './earlier-saves';

type Item = chrome.downloads.DownloadItem;

const CAUSES: Record<string, string> = {
  FILE_NO_SPACE: 'the disk is full',
  FILE_ACCESS_DENIED: 'it may not write to its download folder',
  FILE_NAME_TOO_LONG: 'the name is too long',
  FILE_TOO_LARGE: 'the disk cannot hold a file of this size',
  FILE_BLOCKED: 'a policy blocks it',
  FILE_VIRUS_INFECTED: 'a virus scanner objects to it',
  USER_CANCELED: 'the save was cancelled',
};

/** What each running save asked for, by its blob URL. Chromium forgets it when it asks for a name. */
export const namesAskedFor = new Map<string, chrome.downloads.FilenameSuggestion>();

/** The browser's download folder. */
export const browserDownloads: Destination = {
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
    const attempt = (url: string, path: string): ReturnType<typeof download> =>
      download(`${url}#${tag}`, left ? withNameOf(left, path) : path, left ? 'overwrite' : 'uniquify');
    // Under this type the browser leaves the name's extension alone.
    const { filename, item } = await withBlobUrl(
      new Blob([blob], { type: 'application/octet-stream' }),
      (url) =>
        attempt(url, wanted)
          .catch(() => attempt(url, plainer(wanted)))
          .catch(() => attempt(url, `${plainer(wanted)}.download`)),
    );
    if (item?.state !== 'complete') throw new Error(causeOf(item));
    if (item.fileSize !== blob.size) throw new Error(`it wrote ${item.fileSize} of ${blob.size} bytes`);
    return withNameOf(item, filename);
  },
};

/** The browser numbers a name that is taken. */
function withNameOf({ filename }: Item, path: string): string {
  return path.replace(/[^/]*$/, () => filename.split(/[/\\]/).at(-1)!);
}

/** Rejects where the browser refuses the name. */
async function download(
  url: string,
  filename: string,
  conflictAction: 'uniquify' | 'overwrite',
): Promise<{ filename: string; item?: Item }> {
  namesAskedFor.set(url, { filename, conflictAction });
  try {
    const id = await chrome.downloads.download({ url, filename, conflictAction, saveAs: false });
    return {
      filename,
      item: await downloadWhen(id, (now) => now.state !== 'in_progress' || !isHarmless(now)),
    };
  } finally {
    namesAskedFor.delete(url);
  }
}

/** Browsers refuse names that a disk takes: hidden ones, some with `~`, `%` or odd spaces, and shortcuts. */
function plainer(path: string): string {
  return path.replace(/(?<=^|\/)\.|[~%]/g, '_').replace(/\s+/g, ' ');
}

function causeOf(item: Item | undefined): string {
  if (item?.state === 'in_progress')
    return 'it holds the file back as possibly dangerous, and asks in its own list';
  const error = item?.error ?? 'USER_CANCELED';
  return CAUSES[error] ?? `it reports ${error}`;
}

export function isHarmless({ danger }: Item): boolean {
  return danger === 'safe' || danger === 'accepted';
}

/** One of the browser's downloads, once `isReady` holds of it. Undefined when it has left the list. */
export async function downloadWhen(
  id: number,
  isReady: (item: Item) => boolean = () => true,
): Promise<Item | undefined> {
  const { onChanged, onErased } = chrome.downloads;
  let wake = (): void => {};
  const hear = (about: number | { id: number }): void => {
    if ((typeof about === 'number' ? about : about.id) === id) wake();
  };
  onChanged.addListener(hear);
  onErased.addListener(hear);
  try {
    for (;;) {
      const changed = new Promise<void>((resolve) => (wake = resolve));
      const [item] = await chrome.downloads.search({ id });
      if (!item || isReady(item)) return item;
      await changed;
    }
  } finally {
    onChanged.removeListener(hear);
    onErased.removeListener(hear);
  }
}

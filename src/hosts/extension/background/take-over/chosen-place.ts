// An extension can save only into the download folder, and cannot read the setting "ask where to save".
import { Mutex } from '../../../../lib/waiting';
import { withBlobUrl } from '../blob-urls';
import { downloadWhen, folderOf, hasEnded, UNASKED_MS, whenNamed, type Item } from '../../download-items';

const FOLDER = 'downloadFolder';
const mutex = new Mutex();

/** A new download with its name, unless the user has a say in where it goes. */
export async function unlessPlacedByUser(item: Item): Promise<Item | undefined> {
  // Firefox has asked before it lists a download, so only the folder tells.
  if (!chrome.offscreen) return (await isDownloadFolder(folderOf(item))) ? item : undefined;
  const named = await whenNamed(item.id, UNASKED_MS);
  return named?.filename ? named : undefined;
}

function isDownloadFolder(folder: string): Promise<boolean> {
  return mutex.run(async () => {
    if ((await chrome.storage.local.get(FOLDER))[FOLDER] === folder) return true;
    const found = await findDownloadFolder();
    await chrome.storage.local.set({ [FOLDER]: found });
    return found === folder;
  });
}

/** Saves an empty file to see where it lands, and takes it away again. */
function findDownloadFolder(): Promise<string | undefined> {
  return withBlobUrl(new Blob(), async (url) => {
    const id = await chrome.downloads.download({ url, filename: 'keepbytes.tmp', saveAs: false });
    const item = await downloadWhen(id, hasEnded);
    if (item?.state === 'complete') await chrome.downloads.removeFile(id);
    await chrome.downloads.erase({ id });
    return item && folderOf(item);
  });
}

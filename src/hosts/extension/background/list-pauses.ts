// Pause or Cancel in the browser's own list stops only its reading of a stream. The user means the download behind it.
import type { Service } from '../../../app/service/service';
import type { Download } from '../../../model/download';
import { isUnderWay } from '../../../model/status';

/** The keys behind each of the browser's downloads that is a stream. */
export const keysOfStreams = new Map<number, string[]>();

/** By key, the browser's download that was paused. */
const paused = new Map<string, number>();

export async function followPause({ commands, storage }: Service, id: number): Promise<void> {
  const downloads = await storage.downloads(keysOfStreams.get(id) ?? []);
  const [item] = await chrome.downloads.search({ id });
  if (item?.state !== 'in_progress') return;
  const keys = downloads.flatMap((download) =>
    download && (item.paused ? mayPause(download) : paused.delete(download.key)) ? download.key : [],
  );
  if (keys.length === 0) return;
  if (!item.paused) return void (await commands.resume({ targets: { keys } }));
  await commands.pause({ targets: { keys } });
  for (const key of keys) paused.set(key, id);
}

export async function pauseIfSafe({ commands, storage }: Service, key: string): Promise<boolean> {
  const [download] = await storage.downloads([key]);
  if (!download || !mayPause(download)) return false;
  await commands.pause({ targets: { keys: [key] } });
  const [now] = await storage.downloads([key]);
  return now?.status.state === 'paused';
}

/** Resume on the row would otherwise fetch a file that the browser never finishes saving. */
export function resumeWithRow({ key, status }: Download): void {
  const id = paused.get(key);
  if (id === undefined || !isUnderWay(status)) return;
  paused.delete(key);
  chrome.downloads.resume(id).catch(() => undefined);
}

/** Without ranges, a pause would cost what has arrived. */
function mayPause({ status, sources }: Download): boolean {
  return isUnderWay(status) && sources.every(({ ranges = 'parallel' }) => ranges === 'parallel');
}

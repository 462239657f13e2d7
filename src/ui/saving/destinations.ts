import { browserDestinations } from '../../hosts/browser/saving/destinations';
import { blobEntry } from '../../jobs/entries/entry';
import { UNWATCHED } from '../../lib/content';
import type { Disk } from '../../save/folder/disk';
import { idbAdditions } from '../../storage/idb/additions';

export const destinations = browserDestinations();
export const { written, canPickFile, canPickFolder, pickFolder, downloads: browserDownloads } = destinations;
export const additions = idbAdditions();
export const disk: Disk = { written, locks: navigator.locks, lastNumbers: new Map() };

export function handToBrowser(blob: Blob, name: string): void {
  void browserDownloads.write(blobEntry(name, blob), UNWATCHED);
}

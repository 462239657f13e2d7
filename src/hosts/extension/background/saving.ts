import type { Download } from '../../../model/download';
import type { Group } from '../../../model/jobs/group';
import type { AutoSave } from '../../../save/auto-save';
import { unattendedSaving } from '../../../app/saving/unattended';
import type { Service } from '../../../app/service/service';
import { browserDownloads, groupDownloads } from './browser-downloads';
import { idbWritten } from '../../../storage/idb/written';
import { clock } from '../../browser/clock';

let autoSave: AutoSave | undefined;
const held = new Map<string, Promise<unknown>>();

/** The download is not saved until `work` is done. */
export function holdingSave<T>(key: string, work: () => Promise<T>): Promise<T> {
  const done = work().finally(() => held.delete(key));
  held.set(
    key,
    done.catch(() => undefined),
  );
  return done;
}

export async function untilReleased(key: string): Promise<void> {
  await held.get(key);
}

function autoSaveOf({ storage, commands }: Service): AutoSave {
  return (autoSave ??= unattendedSaving({
    storage,
    commands,
    locks: navigator.locks,
    clock,
    written: idbWritten(),
    files: browserDownloads,
    collections: groupDownloads,
  }));
}

/** Saves into the browser's download folder, a group into its subfolder. Resolves when nothing is left to save. */
export async function saveFinished(service: Service, downloads: readonly Download[]): Promise<void> {
  await Promise.all(downloads.map(({ key }) => held.get(key)));
  return autoSaveOf(service).enqueue(downloads);
}

export function unpackFinished(service: Service, jobs: readonly Group[]): Promise<void> {
  return autoSaveOf(service).unpack(jobs);
}

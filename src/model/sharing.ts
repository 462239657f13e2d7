// Rows share a download's bytes only while they want the same version, and never share decisions.

import { checksumOf, failsChecksum, type Download, type FileSpec } from './download';
import { isUnderWay, type Status } from './status';

/** A row that holds a download: a group by its id, or `undefined` for the download's own row. */
export type Holder = string | undefined;

/** A download as one row has it. A command that is given this decides for that row alone. */
export interface Held {
  key: string;
  group?: Holder;
}

export function holdersOf({ listed, groups }: Pick<Download, 'listed' | 'groups'>): Holder[] {
  return listed ? [undefined, ...groups] : groups;
}

export function isHeldByOthers(download: Download, row: Holder): boolean {
  return holdersOf(download).some((holder) => holder !== row);
}

/** The rows that have paused it. Once they all have, so has the download. */
export function pausersOf(download: Download): Holder[] {
  const { status, pausedBy = [] } = download;
  return holdersOf(download).filter((row) => status.state === 'paused' || pausedBy.includes(row ?? ''));
}

/** How it stands for one row, which may have paused a file that runs for another. */
export function statusFor(download: Download, row: Holder): Status {
  const { status, pausedBy } = download;
  return pausedBy?.includes(row ?? '') && isUnderWay(status) ? { state: 'paused' } : status;
}

/** The download as it is shown inside a group, so that its buttons act for that group. */
export function seenFrom(group: string, download: Download): Download {
  return {
    ...download,
    listed: false,
    groups: [group],
    status: statusFor(download, group),
    pausedBy: undefined,
  };
}

export function heldOf(download: Download): Held {
  return { key: download.key, group: holdersOf(download)[0] };
}

/** Whether the download is known to be the version described, so that holding it to that could condemn nothing. */
export function isVersion(
  download: Download,
  { checksum, pieces, size }: Pick<FileSpec, 'checksum' | 'pieces' | 'size'>,
): boolean {
  const held = checksumOf(download)?.hex;
  if (checksum)
    return checksum.hex === held || (checksum.hex === download.sha256 && !failsChecksum(download));
  return !pieces && (size === undefined || !download.totalConfirmed || size === download.total);
}

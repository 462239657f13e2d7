import type { Proof, SavedCopy } from '../../model/download';
import type { Lack } from '../../model/evidence';
import type { DownloadState } from '../../model/status';
import { formatDuration, formatPercent, formatSize, formatSpeed } from '../../text/units';

export type ShownState = DownloadState | 'saving';

export const STATE_LABELS: Record<ShownState, string> = {
  queued: 'Queued',
  running: 'Running',
  waiting: 'Waiting',
  paused: 'Paused',
  blocked: 'Needs you',
  verifying: 'Checking',
  complete: 'Complete',
  saving: 'Saving',
  saved: 'Saved',
};

export const PROOFS: Record<Proof, { label: string; text: string }> = {
  verified: {
    label: 'Matches its checksum',
    text: 'It matches its published checksum, so it is exactly the file that was published.',
  },
  consistent: {
    label: 'No checksum checked',
    text: 'Every part came from one version of the file, and the parts fit. No published checksum was there to compare it with.',
  },
  unproven: {
    label: 'Unproven',
    text: 'It was finished without the checks that would have proven it. A checksum would settle it.',
  },
};

export const LACKS: Record<Lack, string> = {
  'no-validator':
    'It came in several parts, and the server gives no version tag or lasting date to show that they belong together.',
  'several-tags': 'Its parts came under different version tags.',
  'unsteady-tag': 'It came in several parts, and the server’s version tag differs every time.',
  'moving-date': 'It came in several parts, and the date that the server gives has moved meanwhile.',
  'blank-overlap': 'Two parts meet in blank bytes, where their fit cannot be checked.',
  'from-file': 'Part of it came from a file on disk, of which only samples were compared.',
  'no-length': 'The server did not say how long the file is, so it may have ended early.',
  contradicted: 'The server now gives another date or type than when it sent the file.',
};

/** "42%", "420 MB of 1.00 GB", "12.0 MB/s", "48 sec left": as many of them as are known. */
export function progressWords(stored: number, total: number | undefined, speed = 0): string[] {
  const amount =
    total === undefined
      ? [stored ? formatSize(stored) : '']
      : [formatPercent(stored, total), `${formatSize(stored)} of ${formatSize(total)}`];
  return [...amount, ...paceWords((total ?? 0) - stored, speed)].filter(Boolean);
}

/** Where a download went. Its name there is given only if that is not the row's. */
export function placeWords({ confirmed, path, in: folder }: SavedCopy, name: string): string {
  const as = path === name ? '' : ` as “${path}”`;
  return `${confirmed ? 'Saved' : 'Handed to the browser’s downloads'}${as}${folder ? ` in “${folder}”` : ''}`;
}

export function paceWords(bytesLeft: number, speed: number): string[] {
  if (!speed) return [];
  return [
    formatSpeed(speed),
    ...(bytesLeft > 0 ? [`${formatDuration((1000 * bytesLeft) / speed)} left`] : []),
  ];
}

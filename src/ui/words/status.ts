import type { Algorithm } from '../../model/checksum';
import type { DownloadState, Doubt, Proof } from '../../model/download';
import { formatDuration, formatPercent, formatSize, formatSpeed } from './units';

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
    text: 'Nothing looked wrong, but there was too little to prove it right. A checksum would settle it.',
  },
};

export const DOUBTS: Record<Doubt, string> = {
  'no-validator': 'The server gives no date or version for the file, so a change midway could go unseen.',
  'several-tags': 'The server gave the file more than one version tag.',
  'clock-date': 'The date that the server gives follows the clock, so it says nothing about the file.',
  'blank-overlap': 'Two parts meet in blank bytes, where their fit cannot be checked.',
  'from-file': 'Part of it came from a file on disk, of which only samples were compared.',
  'no-length': 'The server did not say how long the file is, so an early end could go unseen.',
};

/** "42%", "420 MB of 1.00 GB", "12.0 MB/s", "48 sec left": as many of them as are known. */
export function progressWords(stored: number, total: number | undefined, speed = 0): string[] {
  const amount =
    total === undefined
      ? [stored ? formatSize(stored) : '']
      : [formatPercent(stored, total), `${formatSize(stored)} of ${formatSize(total)}`];
  return [...amount, ...paceWords((total ?? 0) - stored, speed)].filter(Boolean);
}

export function paceWords(bytesLeft: number, speed: number): string[] {
  if (!speed) return [];
  return [
    formatSpeed(speed),
    ...(bytesLeft > 0 ? [`${formatDuration((1000 * bytesLeft) / speed)} left`] : []),
  ];
}

export function algorithmName(algorithm: Algorithm): string {
  return algorithm.toUpperCase().replace('SHA', 'SHA-').replace('GIT-', 'Git ');
}

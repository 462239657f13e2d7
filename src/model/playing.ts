import type { Download } from './download';

/** Under the worker's scope. No file is there. */
export const PLAYING_PATH = 'playing/';

/** It changes with the stored bytes, so a player never gets some of one version and some of another. */
export function playingQueryOf({ key, addedAt, generation, rewrites = 0 }: Download): string {
  return String(new URLSearchParams({ key, bytes: [addedAt, generation, rewrites].join('-') }));
}

/** A player holds this lock on the download's key or the video's id, and a save then leaves the stored bytes. */
export function playingLockOf(id: string): string {
  return `keepbytes-playing ${id}`;
}

import { isAbsolute, relative } from 'node:path';
import type { FileResult, Progress } from '../download/types';

/** How a run is shown: with bars in a terminal, or in lines. */
export interface Output {
  progress(progress: Progress): void;
  result(result: FileResult): void;
  note(text: string): void;
  /** The last call. */
  close(ending: 'done' | 'interrupted' | 'refused'): void;
}

export const INTERRUPTED = 'Interrupted. Run the same command again to go on.';

/** The path as the user would type it, or else the link. */
export function nameOf({ path, link }: Pick<FileResult, 'path' | 'link'>): string {
  if (path === undefined) return link;
  const near = relative('', path);
  return near.startsWith('..') || isAbsolute(near) ? path : near;
}

export class Totals {
  private readonly counts = { listed: 0, saved: 0, unchanged: 0, failed: 0 };
  savedBytes = 0;

  add({ state, size = 0 }: FileResult): void {
    this.counts[state]++;
    if (state === 'saved') this.savedBytes += size;
  }

  /** "3 saved, 1 failed" */
  toString(): string {
    const parts = Object.entries(this.counts).filter(([, count]) => count > 0);
    return parts.map(([state, count]) => `${count} ${state}`).join(', ') || 'No files';
  }
}

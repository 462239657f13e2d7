import { isFreed, type Download } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { ChangedError, DamagedError } from '../../model/read-errors';
import { send } from '../client/send';
import { storage } from '../state/storage-reader';
import { library } from '../state/library.svelte';
import { notices, type Notice } from '../state/notices.svelte';
import { sentenceOf } from '../words/problems';
import { FolderError } from '../../storage/folder';

const CAUSES: Record<string, string> = {
  'disk-full':
    'The disk is full: saving needs room for a second copy. Free some space, or pick another disk.',
  'not-allowed': 'The browser was not allowed to write there. Allow it, or pick another place.',
  'folder-gone': 'The folder is no longer there. Pick another place.',
  absent: 'The folder is no longer there. Pick another place.',
  locked: 'The place is read-only, or another program is using the file. Pick another place.',
};

/** Says why a save failed, and has a damaged chunk fetched again. */
export async function reportSaveFailure(
  name: string,
  error: unknown,
  { action, while: isUnsaved }: Pick<Notice, 'action' | 'while'>,
): Promise<void> {
  const damaged = error instanceof DamagedError;
  const overtaken = await wasOvertaken(error);
  const cause = overtaken
    ? 'It was meanwhile removed, started over, repaired, or saved from another tab.'
    : causeOf(error);
  notices.show({
    text: `${name} was not saved. ${cause}`,
    kind: cause,
    failure: true,
    while: overtaken ? undefined : isUnsaved,
    action: damaged || overtaken ? undefined : action,
  });
  if (damaged) await send('damaged', error.chunk);
}

/** Holds until the row is removed, or has become Saved. */
export function staysUnsaved(key: string): () => boolean {
  const stateNow = (): string | undefined => library.rows.find((row) => row.key === key)?.state;
  const before = stateNow();
  return () => stateNow() === before || (stateNow() ?? 'saved') !== 'saved';
}

/** Chunks that are missing because they were let go in the middle of a save are no damage. */
export async function wasOvertaken(error: unknown): Promise<boolean> {
  if (error instanceof ChangedError) return true;
  return error instanceof DamagedError && !(await isStillStored(error.chunk));
}

export async function isStillStored({
  key,
  generation,
}: Pick<Download, 'key' | 'generation'>): Promise<boolean> {
  const [now] = await storage.downloads([key]);
  return now?.generation === generation && !isFreed(now);
}

function causeOf(error: unknown): string {
  if (error instanceof DamagedError)
    return 'A chunk was damaged in the browser’s storage. Only that chunk is fetched again; save when it is complete.';
  if (error instanceof FolderError && error.failure === 'path-too-long')
    return `The browser could not make “${error.path}” in that folder. On Windows, a whole path can have only about 260 characters. Pick a folder nearer the top of the disk, or save as a ZIP. Nothing is lost.`;
  if (error instanceof ProblemError) return sentenceOf(error.problem);
  const { message } = error instanceof Error ? error : new Error(String(error));
  return `${CAUSES[error instanceof FolderError ? error.failure : ''] ?? `The browser could not write it (${message}). Try again, or pick another place.`} Nothing is lost.`;
}

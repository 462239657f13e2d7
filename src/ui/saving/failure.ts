import { ProblemError } from '../../model/problem';
import { DamagedError } from '../../save/damaged-error';
import { send } from '../client/send';
import { notices, type Notice } from '../state/notices.svelte';
import { sentenceOf } from '../words/problems';

const CAUSES: Record<string, string> = {
  QuotaExceededError:
    'The disk is full: saving needs room for a second copy. Free some space, or pick another disk.',
  NotAllowedError: 'The browser was not allowed to write there. Allow it, or pick another place.',
  NotFoundError: 'The folder is no longer there. Pick another place.',
  NoModificationAllowedError:
    'The place is read-only, or another program is using the file. Pick another place.',
};

/** Says why a save failed, and has a damaged chunk fetched again. */
export async function reportSaveFailure(
  name: string,
  error: unknown,
  action?: Notice['action'],
): Promise<void> {
  const damaged = error instanceof DamagedError;
  notices.show({
    text: `${name} was not saved. ${causeOf(error)}`,
    failure: true,
    action: damaged ? undefined : action,
  });
  if (damaged) await send('damaged', error.chunk);
}

function causeOf(error: unknown): string {
  if (error instanceof DamagedError)
    return 'A piece was damaged in the browser’s storage. Only that piece is fetched again; save when it is complete.';
  if (error instanceof ProblemError) return sentenceOf(error.problem);
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  return `${CAUSES[name] ?? `The browser could not write it (${message}). Try again, or pick another place.`} Nothing is lost.`;
}

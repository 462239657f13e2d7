import { isFreed, type Download } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { ChangedError, DamagedError } from '../../model/read-errors';
import { FolderError } from '../../storage/folder';
import type { Context } from '../family';
import type { Retry, SaveFailure } from '../interface/saving';

export async function isStillStored(
  { storage }: Pick<Context, 'storage'>,
  { key, generation }: Pick<Download, 'key' | 'generation'>,
): Promise<boolean> {
  const [now] = await storage.downloads([key]);
  return now?.generation === generation && !isFreed(now);
}

/** Finds why a save failed, and has a damaged chunk fetched again. */
export async function takeFailure(
  context: Pick<Context, 'storage'> & { commands: Pick<Context['commands'], 'damaged'> },
  error: unknown,
): Promise<SaveFailure> {
  if (error instanceof ChangedError) return { failure: 'overtaken' };
  if (error instanceof DamagedError) {
    // Chunks that were freed in the middle of a save are missing, but that is no damage.
    if (!(await isStillStored(context, error.chunk))) return { failure: 'overtaken' };
    await context.commands.damaged(error.chunk);
    return { failure: 'damaged' };
  }
  if (error instanceof ProblemError) return { failure: 'problem', problem: error.problem };
  const message = error instanceof Error ? error.message : String(error);
  if (error instanceof FolderError) return { failure: error.failure, path: error.path, message };
  return { failure: 'unknown', path: '', message };
}

/** Trying again at once cannot help: the download comes up again when it is complete. */
export const mendsItself = ({ failure }: SaveFailure): boolean =>
  failure === 'overtaken' || failure === 'damaged';

export function tellFailure(
  { emit }: Pick<Context, 'emit'>,
  { key, name, retry }: { key: string; name: string; retry: Retry },
  cause: SaveFailure,
): void {
  const notice = { kind: 'save-failed', key, name, cause } as const;
  emit({ kind: 'notice', notice: mendsItself(cause) ? notice : { ...notice, retry } });
}

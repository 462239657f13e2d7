import { problemOf } from '../../model/problem';
import { storage } from '../state/storage.svelte';
import type * as Ways from './add-links';
import { draft } from './draft.svelte';

/** Loads the readers of links, which are large, runs `add`, and shows under the box whatever goes wrong. */
export async function adding(add: (ways: typeof Ways) => Promise<unknown>): Promise<void> {
  draft.problems = [];
  draft.notes = [];
  draft.givenAgain = [];
  draft.busy++;
  // Firefox puts this to the user, so it waits until there is something to keep.
  void storage.askToPersist();
  try {
    await add(await import('./add-links'));
  } catch (error) {
    draft.problems = [...draft.problems, { problem: problemOf(error) }];
  } finally {
    draft.busy--;
  }
}

export function importFiles(files: readonly File[]): Promise<void> {
  return adding(async ({ importFile }) => {
    for (const file of files) await importFile(file);
  });
}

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
    // The first file that starts anything empties the options, and these two are meant for every file.
    const { subfolder, paused, headers } = draft.options;
    let wereUsed = false;
    for (const file of files) {
      if (wereUsed) Object.assign(draft.options, { subfolder, paused });
      if (wereUsed && headers.trim())
        draft.note(`The headers may hold a login, and were not used for ${file.name}.`);
      const before = draft.options;
      await importFile(file).catch((error: unknown) => {
        const text = files.length > 1 ? file.name : undefined;
        draft.problems = [...draft.problems, { text, problem: problemOf(error) }];
      });
      wereUsed ||= draft.options !== before;
    }
    if (wereUsed) draft.clearOptions();
  });
}

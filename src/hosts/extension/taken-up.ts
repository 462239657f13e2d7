const TAKEN_UP = 'takenUp';

/** A failed download in the browser's list, and the key of the download that fetches its file. */
interface TakenUp {
  id: number;
  key: string;
}

export async function readTakenUp(): Promise<TakenUp[]> {
  return (await chrome.storage.local.get<{ [TAKEN_UP]?: TakenUp[] }>(TAKEN_UP))[TAKEN_UP] ?? [];
}

export function changeTakenUp(change: (all: TakenUp[]) => TakenUp[]): Promise<void> {
  return navigator.locks.request(TAKEN_UP, async () =>
    chrome.storage.local.set({ [TAKEN_UP]: change(await readTakenUp()) }),
  );
}

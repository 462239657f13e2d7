// Fetches afresh a download that failed in the browser, whose partial file an extension cannot read.
import { unusable } from '../../../../formats/unusable';
import type { Download } from '../../../../model/download';
import type { Service } from '../../../../app/service/service';
import { changeTakenUp, readTakenUp } from '../../taken-up';
import { addClicked, fileOf } from '../adding';
import { downloadWhen } from '../../download-items';

const UNREPEATABLE = 'unrepeatable';
const MOST_UNREPEATABLE = 1000;

export async function takeUp(service: Service, id: number): Promise<void> {
  const item = await downloadWhen(id);
  if (!item) return;
  if ((await unrepeatable()).includes(id))
    throw unusable(
      'That download answered a form, which KeepBytes does not send again. Start it on its page.',
    );
  const file = await fileOf(item, {
    url: item.url,
    headers: item.referrer ? { referer: item.referrer } : {},
  });
  await addClicked(service, file, (key) => changeTakenUp((all) => [...all, { id, key }]));
}

/** Erasing a failed download deletes its partial file, so that waits until the whole of the same file is saved. */
export async function endTakeUps(saved: readonly Download[], removed: readonly string[] = []): Promise<void> {
  const keys = new Set([...saved.map(({ key }) => key), ...removed]);
  const ended = (await readTakenUp()).filter(({ key }) => keys.has(key));
  for (const { id, key } of ended) {
    const [item, download] = [await downloadWhen(id), saved.find((one) => one.key === key)];
    if (
      download &&
      item?.state === 'interrupted' &&
      (item.totalBytes <= 0 || item.totalBytes === download.total)
    )
      await chrome.downloads.erase({ id });
  }
  if (ended.length > 0) await changeTakenUp((all) => all.filter(({ key }) => !keys.has(key)));
}

async function unrepeatable(): Promise<number[]> {
  return (await chrome.storage.local.get<{ [UNREPEATABLE]?: number[] }>(UNREPEATABLE))[UNREPEATABLE] ?? [];
}

export function noteUnrepeatable(id: number): Promise<void> {
  return navigator.locks.request(UNREPEATABLE, async () =>
    chrome.storage.local.set({ [UNREPEATABLE]: [...(await unrepeatable()), id].slice(-MOST_UNREPEATABLE) }),
  );
}

// A notification outlasts the background, so its id says all that its buttons need.
import type { Ending } from '../../../app/service/endings';
import type { Service } from '../../../app/service/service';
import type { Download } from '../../../model/download';
import { endingWords } from '../../../text/endings';
import { isPageInView, openPage } from '../open-page';
import { reveal, savedItemOf } from '../saved-file';
import { GONE, KEPT, LEAVE } from '../words';
import { leaveToBrowser } from './take-over/leave';

async function show(id: string, title: string, message: string, buttons: string[] = []): Promise<void> {
  // Firefox refuses a notification with buttons.
  const hasButtons = location.protocol === 'chrome-extension:';
  await chrome.notifications
    .create(id, {
      type: 'basic',
      iconUrl: chrome.runtime.getURL('icon-128.png'),
      title,
      message,
      ...(hasButtons && { buttons: buttons.map((button) => ({ title: button })) }),
    })
    .catch(console.warn);
}

/** Its place in the queue may change, and its link may hold a secret. */
const takenId = ({ addedAt }: Pick<Download, 'addedAt'>): string => `taken ${addedAt}`;

export function tellOfTakeOver(download: Download): Promise<void> {
  return show(takenId(download), download.name, 'KeepBytes is downloading this.', [LEAVE]);
}

export function tellOfNewLink(download: Download): Promise<void> {
  return show(takenId(download), download.name, 'KeepBytes goes on from what it had of this.');
}

export async function tellOfEndings({ storage }: Service, rows: Ending[]): Promise<void> {
  const shown = await chrome.notifications.getAll();
  for (const id of rows.map(takenId)) if (id in shown) await chrome.notifications.clear(id);
  if (await isPageInView()) return;
  const { title, body } = endingWords(rows);
  const { kind, id } = rows.at(-1)!;
  const group = kind === 'group' ? id : undefined;
  const keys = group === undefined ? [id] : (await storage.members(id)).map(({ key }) => key);
  const isSaved = rows.every(({ state }) => state === 'saved');
  const downloads = (await storage.downloads(keys)).filter((download) => download !== undefined);
  const item = isSaved ? await savedItemOf(downloads, group) : undefined;
  const isFolder = (await storage.groups()).some((job) => job.id === group && job.kind !== 'video');
  if (item === undefined) await show(`ended ${Date.now()}`, title, body);
  else if (rows.length > 1 || isFolder) await show(`batch ${item}`, title, body, ['Show in folder']);
  else await show(`saved ${item}`, title, body, ['Open', 'Show in folder']);
}

export function answerNotices(
  withService: (work: (service: Service) => Promise<void>) => Promise<void>,
): void {
  chrome.notifications.onClicked.addListener((id) => {
    void chrome.notifications.clear(id);
    void openPage();
  });
  chrome.notifications.onButtonClicked.addListener((id, button) => {
    const [kind, number] = id.split(' ');
    // A file may be opened only within the click itself.
    if (kind !== 'taken')
      void reveal(Number(number), kind === 'saved' && button === 0 ? 'open' : 'show')
        .catch(() => false)
        .then((isThere) => (isThere ? undefined : show(`gone ${number}`, 'The file cannot be found', GONE)));
    else
      void withService(async (service) => {
        const [download, twin] = (await service.storage.listed()).filter((one) => takenId(one) === id);
        if (!download || twin) return void (await openPage());
        if (!(await leaveToBrowser(service, download))) await show(`kept ${number}`, download.name, KEPT);
      });
    void chrome.notifications.clear(id);
  });
}

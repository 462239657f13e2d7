// The extension's background. Listeners are added at once, since only those can start it again.
import { problemOf } from '../../model/problem';
import { isUnderWay, WORKING_STATES } from '../../model/status';
import { readGroups, readInStates } from '../../store/reads';
import { LeaderLock } from '../../worker/leader-lock';
import { startService, type Service } from '../../worker/service';
import { serve } from '../calls';
import { Badge } from './badge';
import { namesAskedFor } from './browser-downloads';
import { dueAt } from './due';
import { Lifetime } from './lifetime';
import { createMenu, onMenuClick } from './menu';
import { createExtensionSend } from './route';
import { saveFinished } from './saving';
import { noteTabRequests, untilNoted } from './tab-requests';
import { takeOver, takeUp } from './take-over';

const badge = new Badge();
const lifetime = new Lifetime(async (reasons) => {
  if ([...reasons].some((reason) => reason !== 'engine' && reason !== 'reaper')) return Date.now();
  const { database, engine } = await service();
  const downloads = (await unfinished()).filter(({ status }) => isUnderWay(status));
  return engine.live().length > 0
    ? Date.now()
    : dueAt(downloads, await readGroups(database), engine.settings().hours, Date.now());
});
const leader = new LeaderLock((outdated) =>
  startService({
    createSend: createExtensionSend,
    outdated,
    busy: (reason, busy) => lifetime.set(reason, busy),
    changed(download) {
      badge.changed(download);
      if (download.status.state === 'complete')
        void withService((started) => saveFinished(started, [download]));
    },
    removed: (urls) => badge.removed(urls),
  }),
);

async function service(): Promise<Service> {
  const current = await leader.current();
  if (!current) throw new Error('A newer version of the extension has taken over');
  return current;
}

function withService<T>(work: (service: Service) => Promise<T>): Promise<T> {
  return lifetime.during(service().then(work));
}

async function unfinished(): ReturnType<typeof readInStates> {
  return readInStates((await service()).database, [...WORKING_STATES, 'blocked']);
}

serve('command', (message) => lifetime.during(leader.perform(message)));
serve('takeUp', (id) =>
  withService((started) => takeUp(started, id)).then(
    (output) => ({ output }),
    (error: unknown) => ({ problem: problemOf(error) }),
  ),
);

// These only start the background.
chrome.runtime.onMessage.addListener((_message, _sender, answer) => answer());
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});

chrome.runtime.onInstalled.addListener(() => void createMenu());
chrome.contextMenus.onClicked.addListener(
  (click, tab) => void withService((started) => onMenuClick(started, click, tab)),
);

noteTabRequests();
const consider = (item: chrome.downloads.DownloadItem, letGo = (): void => {}): Promise<void> =>
  withService((started) => takeOver(started, item, letGo)).catch(console.warn);
// Chromium holds a download until it is given a name. Firefox has no such event, and goes on meanwhile.
if (!chrome.downloads.onDeterminingFilename)
  chrome.downloads.onCreated.addListener((item) => void untilNoted(item).then(() => consider(item)));
chrome.downloads.onDeterminingFilename?.addListener((item, suggest) => {
  const asked = namesAskedFor.get(item.url);
  if (asked) return suggest(asked);
  void new Promise<void>((letGo) => void consider(item, letGo).then(letGo)).then(() => suggest());
  return true;
});

void service().then(async (started) => {
  for (const download of await unfinished()) badge.changed(download);
  const unsaved = await readInStates(started.database, ['complete']);
  await lifetime.during(saveFinished(started, unsaved));
});

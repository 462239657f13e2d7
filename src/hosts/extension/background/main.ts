// The extension's background. Listeners are added at once, since only those can start it again.
import { problemOf } from '../../../model/problem';
import type { Download } from '../../../model/download';
import { isUnderWay, WORKING_STATES } from '../../../model/status';
import { idbWritten } from '../../../storage/idb/written';
import { answerPlayer } from '../../browser/playing/route';
import { LeaderLock } from '../../browser/worker/leader-lock';
import { startWorkerService } from '../../browser/worker/service';
import type { Service } from '../../../app/service/service';
import { Endings } from '../../../app/service/endings';
import { clock } from '../../browser/clock';
import { serve } from '../calls';
import { isWebLink } from '../sites';
import { awaitsUnpacking } from '../../../model/jobs/group';
import { Badge } from './badge';
import { forgetThatBrowserAsks } from './browser-downloads';
import { untie, withTies } from './take-over/clicked-file';
import { dueAt } from './due';
import { withOfferedReplies } from './take-over/first-reply';
import { Lifetime } from './lifetime';
import { followPause, keysOfStreams, pauseIfSafe, resumeWithRow } from './list-pauses';
import { createMenu, onMenuClick } from './menu';
import { answerNotices, tellOfEndings } from './notices';
import { createExtensionSend } from './route';
import { saveFinished, unpackFinished } from './saving';
import { canStream } from '../../browser/streaming/frames';
import { answerStream } from '../../browser/streaming/streams';
import { eraseDeadStreams, streamedDownloads } from './streamed-saves';
import { noteTabRequests } from './take-over/tab-requests';
import { leaveToBrowser } from './take-over/leave';
import { takeOver } from './take-over/take-over';
import { endTakeUps, takeUp } from './take-over/take-up';

const badge = new Badge();
const endings = new Endings({
  clock,
  savesItself: true,
  tell: (rows) => void withService((started) => tellOfEndings(started, rows)).catch(console.warn),
});
const lifetime = new Lifetime(async (reasons) => {
  if ([...reasons].some((reason) => reason !== 'engine' && reason !== 'reaper')) return Date.now();
  const { storage, engine } = await service();
  const downloads = (await unfinished()).filter(({ status }) => isUnderWay(status));
  return engine.live().length > 0
    ? Date.now()
    : dueAt(downloads, await storage.groups(), engine.settings().hours, Date.now());
});
const leader = new LeaderLock((outdated) =>
  startWorkerService({
    createSend: (settings, options) => withOfferedReplies(withTies(createExtensionSend(settings, options))),
    outdated,
    streams: canStream
      ? {
          destination: {
            ...streamedDownloads,
            write: (entry, watch) => lifetime.during(streamedDownloads.write(entry, watch)),
          },
          written: idbWritten(),
          isRule: () => true,
          pauseOnCancel: (key) => withService((started) => pauseIfSafe(started, key)),
        }
      : undefined,
    busy: (reason, busy) => lifetime.set(reason, busy),
    heard: (news) => endings.heard(news),
    changed(download) {
      endings.changed(download);
      badge.changed(download);
      resumeWithRow(download);
      const { state } = download.status;
      if (!isUnderWay(download.status) && untie(download) && state === 'blocked')
        void withService(({ commands }) => commands.resume({ targets: { keys: [download.key] } }));
      if (state === 'complete') void withService((started) => saveFinished(started, [download]));
      if (state === 'saved' && download.listed) void endTakeUps([download]);
    },
    groupsChanged(jobs) {
      if (jobs.some(awaitsUnpacking)) void withService((started) => unpackFinished(started, jobs));
    },
    removed(keys) {
      badge.removed(keys);
      void endTakeUps([], keys);
    },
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

async function unfinished(): Promise<Download[]> {
  return (await service()).storage.downloadsIn([...WORKING_STATES, 'blocked']);
}

serve('command', (message) => {
  if (message.name === 'resume') forgetThatBrowserAsks();
  return lifetime.during(leader.perform(message));
});
serve('takeUp', (id) =>
  withService((started) => takeUp(started, id)).then(
    (output) => ({ output }),
    (error: unknown) => ({ problem: problemOf(error) }),
  ),
);
serve('leave', (key) =>
  withService(async (started) => {
    const [download] = await started.storage.downloads([key]);
    return !download || leaveToBrowser(started, download);
  }).catch(() => false),
);

// These only start the background.
chrome.runtime.onMessage.addListener((_message, _sender, answer) => answer());
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});

chrome.runtime.onInstalled.addListener(() => void createMenu());
chrome.contextMenus.onClicked.addListener(
  (click, tab) => void withService((started) => onMenuClick(started, click, tab)),
);

if (canStream) {
  addEventListener('fetch', (event) => answerStream(event as unknown as Parameters<typeof answerStream>[0]));
  eraseDeadStreams();
  chrome.downloads.onChanged.addListener(({ id, paused }) => {
    if (paused && keysOfStreams.has(id))
      void withService((started) => followPause(started, id)).catch(console.warn);
  });
}

addEventListener('fetch', (event) =>
  answerPlayer(event as unknown as Parameters<typeof answerPlayer>[0], () => leader.current()),
);

answerNotices(withService);
noteTabRequests();
// Listening for `onDeterminingFilename` would make Chromium forget the names that other extensions give their files.
chrome.downloads.onCreated.addListener((item) => {
  if (item.state === 'in_progress' && isWebLink(item.finalUrl ?? item.url))
    void withService((started) => takeOver(started, item)).catch(console.warn);
});

void service().then(async (started) => {
  for (const download of await unfinished()) badge.changed(download);
  const unsaved = await started.storage.downloadsIn(['complete']);
  await lifetime.during(saveFinished(started, unsaved));
  await lifetime.during(unpackFinished(started, await started.storage.groups()));
});

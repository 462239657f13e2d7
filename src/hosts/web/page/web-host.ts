import { HEARTBEAT, type CommandResult } from '../../../model/command';
import { cannotBeProtected, isServedByCommand } from '../moving/address';
import { move } from '../moving/move.svelte';
import { ProblemError } from '../../../model/problem';
import { library } from '../../../ui/state/library.svelte';
import type { PageHost } from '../../../ui/client/host';
import { wake } from '../../../ui/client/send';
import { storageLoss } from '../../browser/page/storage-loss.svelte';
import { openFrame } from '../../browser/page/frame';
import { canStream, OPEN_FRAMES } from '../../browser/streaming/frames';
import { createPageApp } from '../../browser/page/page-app';
import { engineIsRunning, type Post } from '../../browser/page/service';

const SILENCE_MS = 2000;

async function activeWorker(): Promise<ServiceWorker> {
  const { active } = await navigator.serviceWorker.ready;
  if (!active) throw new ProblemError({ kind: 'internal', detail: 'the service worker was removed' });
  return active;
}

async function connect(): Promise<Post> {
  const worker = await activeWorker();
  return (message, signal) =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }: MessageEvent<CommandResult>) => resolve(data);
      signal.addEventListener('abort', () => port1.close());
      const onChange = (): unknown => worker.state === 'redundant' && resolve(undefined);
      worker.addEventListener('statechange', onChange, { signal });
      worker.postMessage(message, [port2]);
    });
}

/** The web app, whose engine runs in a service worker. */
export const webHost: PageHost = {
  move: cannotBeProtected
    ? {
        get share() {
          return move.share;
        },
        isReady: isServedByCommand,
        run: () => move.run(),
      }
    : undefined,
  storageLoss,
  needsTab: true,
  streams: canStream,
  savesItself: false,
  keepsStorage: false,
  app: createPageApp({ connect, savesItself: false }),
  watchWorker: watchForSilence,
};

/** Keeps the service worker going for as long as this tab is open. */
export function answerHeartbeats(): void {
  navigator.serviceWorker.addEventListener('message', ({ data, source }) => {
    if (data?.type === HEARTBEAT) source?.postMessage({ type: HEARTBEAT });
    if (data?.type === OPEN_FRAMES) (data.addresses as string[]).forEach(openFrame);
  });
  navigator.serviceWorker.startMessages();
  navigator.serviceWorker.addEventListener('controllerchange', wake);
}

/**
 * Restarts a worker that the browser stopped in the middle of its work. Any message does that, and `wake` would
 * cut short a wait that a server asked for. Returns what ends the watch.
 */
function watchForSilence(): () => void {
  const timer = setInterval(async () => {
    if (performance.now() - library.heardAt > SILENCE_MS && !(await engineIsRunning()))
      (await activeWorker()).postMessage({ type: HEARTBEAT });
  }, SILENCE_MS / 2);
  return () => clearInterval(timer);
}

import { HEARTBEAT } from '../../model/command';
import { library } from '../state/library.svelte';
import { engineIsRunning, send } from './send';

const SILENCE_MS = 2000;

/** Keeps the worker going for as long as this tab is open. */
export function keepWorkerRunning(): void {
  navigator.serviceWorker.addEventListener('message', ({ data, source }) => {
    if (data?.type === HEARTBEAT) source?.postMessage({ type: HEARTBEAT });
  });
  navigator.serviceWorker.startMessages();
  navigator.serviceWorker.addEventListener('controllerchange', wake);
  addEventListener('online', wake);
  document.addEventListener('visibilitychange', () => document.hidden || wake());
  wake();
}

/**
 * Restarts a worker that the browser stopped in the middle of its work. Any message does that, and `wake` would
 * cut short a wait that a server asked for. Returns what ends the watch.
 */
export function watchForSilence(): () => void {
  const timer = setInterval(async () => {
    if (Date.now() - library.heardAt > SILENCE_MS && !(await engineIsRunning()))
      (await navigator.serviceWorker.ready).active?.postMessage({ type: HEARTBEAT });
  }, SILENCE_MS / 2);
  return () => clearInterval(timer);
}

function wake(): void {
  // Whatever keeps the engine from waking shows on the downloads, or on the next command.
  send('wake', {}).catch(console.warn);
}

import { draft } from '../../../ui/add/draft.svelte';
import { notices } from '../../../ui/state/notices.svelte';
import { UNSAVED } from '../../browser/page/storage-loss.svelte';
import { at, MOVED } from './address';
import { reloadWith } from './note';

const OPEN_WITHIN_MS = 20_000;

/** Takes everything stored at `localhost` to `127.0.0.1`. */
class Move {
  /** From 0 to 1, while it runs. */
  share = $state<number>();

  /** Call it on a click, since it opens a tab. */
  async run(): Promise<void> {
    const tab = window.open(at('127.0.0.1', 'move.html'));
    if (!tab)
      return notices.show({
        text: 'The browser blocked the new tab. Allow pop-ups here, and try again.',
        failure: true,
      });
    this.share = 0;
    try {
      const [port, { sendAll }] = await Promise.all([portTo(tab), import('./send')]);
      if (!port) {
        tab.close();
        return notices.show({
          text: 'KeepBytes did not answer at 127.0.0.1, so nothing was moved. Start it, and try again.',
          failure: true,
        });
      }
      const left = await sendAll(tab, port, (share) => (this.share = share));
      const app = draft.links ? `./?${new URLSearchParams({ text: draft.links })}` : './';
      if (left) return reloadWith(at('localhost', app), { text: left, failure: true });
      localStorage.removeItem(UNSAVED);
      localStorage.setItem(MOVED, '');
      location.replace(at('127.0.0.1', app));
    } finally {
      this.share = undefined;
    }
  }
}

function portTo(tab: Window): Promise<MessagePort | undefined> {
  const { origin } = at('127.0.0.1');
  const waiting = new AbortController();
  return new Promise<MessagePort | undefined>((resolve) => {
    const greet = (event: MessageEvent): void => {
      if (event.source !== tab || event.origin !== origin) return;
      const { port1, port2 } = new MessageChannel();
      tab.postMessage('port', origin, [port2]);
      resolve(port1);
    };
    addEventListener('message', greet, { signal: waiting.signal });
    setTimeout(resolve, OPEN_WITHIN_MS, undefined);
  }).finally(() => waiting.abort());
}

export const move = new Move();

import type { PageHost } from '../../../ui/client/host';
import { storageLoss } from '../../browser/page/storage-loss.svelte';
import { createPageApp } from '../../browser/page/page-app';
import type { Post } from '../../browser/page/service';
import { canStream } from '../../browser/streaming/frames';
import { call } from '../calls';

const TRIES = 100;
const PAUSE_MS = 100;

/** Resolves once the background runs. Nothing answers while the browser is installing or stopping it. */
export async function startBackground(): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await chrome.runtime.sendMessage('start');
    } catch (error) {
      if (tries === TRIES) throw error;
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  }
}

async function connect(): Promise<Post> {
  await startBackground();
  return (message, signal) => call('command', message, signal);
}

export const extensionHost: PageHost = {
  storageLoss,
  needsTab: false,
  streams: canStream,
  savesItself: true,
  keepsStorage: true,
  hasBrowserLogin: true,
  app: createPageApp({ connect, savesItself: true }),
};

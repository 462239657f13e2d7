import type { PageHost } from '../../../ui/client/host';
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

export const extensionHost: PageHost = {
  needsTab: false,
  savesItself: true,
  keepsStorage: true,
  hasBrowserLogin: true,
  async connect() {
    await startBackground();
    return (message, signal) => call('command', message, signal);
  },
};

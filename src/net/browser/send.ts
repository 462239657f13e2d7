import type { Send } from '../../engine/ports';
import type { Settings } from '../../model/settings';
import type { CookieJar } from '../cookie-jar';
import { createSend } from '../send';
import { createRouter } from './choose-route';
import { createRelayRoute } from './relay';

/** Requests as a web page can make them: directly or through the relay, whichever serves the host. */
export function createPageSend(settings: () => Settings, { cookies }: { cookies: CookieJar }): Send {
  return createSend(settings, createRouter(createRelayRoute(settings), cookies));
}

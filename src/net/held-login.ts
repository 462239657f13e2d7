import { ruleFor, type Settings } from '../model/settings';
import type { CookieJar } from './cookie-jar';
import { forOtherOrigin, ruleHeaders } from './rule-headers';

/** Whether a request for `url` would get something that may sign it in: from its host's rule, or from the jar. */
export async function holdsLogin(settings: Settings, cookies: CookieJar, url: string): Promise<boolean> {
  const headers = ruleHeaders(ruleFor(settings, url), url);
  const harmless = forOtherOrigin(headers);
  return Object.keys(headers).some((name) => !(name in harmless)) || (await cookies.headerFor(url)) !== '';
}

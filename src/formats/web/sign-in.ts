import type { Bytes } from '../../lib/bytes';
import { percentDecoded } from '../links/percent';
import { readWebPage } from './web-page';

const SIGN_IN =
  /^(login|sso|auth|signin)\.|[/_-](log[-_]?[io]n|sign[-_]?[io]n|sso|authorize|sessions?\/new)(\.\w+|\/)?$/i;
const WAY_BACK = /^(next|return.*|redirect.*|continue|service|came_from|destination)$/i;
/** A forum may have a login box on every page, but then among much else. */
export const LOGIN_PAGE = { bytes: 200_000, links: 12 };

interface Page {
  url: string;
  bytes: Bytes;
  type?: string;
  charset?: string;
}

/** Whether a page asks for a password, and offers little else. */
export function isLoginPage({ url, bytes, type, charset }: Page): boolean {
  if (type !== 'text/html' || bytes.length > LOGIN_PAGE.bytes) return false;
  // Most pages are spared a second parse.
  if (!/type=["']?password/i.test(new TextDecoder().decode(bytes))) return false;
  const page = readWebPage(bytes, url, { charset });
  return page.asksForPassword && page.links().filter(({ embedded }) => !embedded).length <= LOGIN_PAGE.links;
}

/** Whether a redirect is to a page that asks who is there: by its form, its name, or since it is told the way back. */
export function leadsToSignIn(from: string, to: string, isLogin = false): boolean {
  const [source, target] = [new URL(from), new URL(to)];
  const isNamed = ({ host, pathname }: URL): boolean => SIGN_IN.test(host + pathname);
  const knowsWayBack = [...target.searchParams].some(
    ([name, value]) => WAY_BACK.test(name) && percentDecoded(value).includes(percentDecoded(source.pathname)),
  );
  const pageOf = ({ pathname }: URL): string => pathname.replace(/\/(index\.\w+)?$/, '');
  const isElsewhere = pageOf(source) !== pageOf(target);
  return !isNamed(source) && isElsewhere && (isLogin || isNamed(target) || knowsWayBack);
}

import { parseSetCookie } from 'set-cookie-parser';
import type { SiteCookie } from '../model/reap';

const MAX_COOKIES = 300;
const MAX_COOKIE_LENGTH = 4096;

/** The jar after a reply from `link`. A cookie stays with the origin that set it, whatever its Domain says. */
export function withCookies(jar: SiteCookie[], link: string, setCookie: string, now: number): SiteCookie[] {
  const { origin, pathname } = new URL(link);
  for (const cookie of parseSetCookie(setCookie.split('\n'), { decodeValues: false })) {
    const { name, value, maxAge, expires } = cookie;
    if (!name || name.length + value.length > MAX_COOKIE_LENGTH) continue;
    const path = cookie.path?.startsWith('/') ? cookie.path : pathname.replace(/\/[^/]*$/, '') || '/';
    const expiresAt = maxAge === undefined ? expires?.getTime() : now + maxAge * 1000;
    jar = jar.filter((old) => old.origin !== origin || old.path !== path || old.name !== name);
    jar.push({ origin, path, name, value, expiresAt });
  }
  return jar.filter((cookie) => !hasExpired(cookie, now)).slice(-MAX_COOKIES);
}

/** The Cookie header for `link`; empty where there is none. */
export function cookiesFor(jar: readonly SiteCookie[], link: string, now: number): string {
  const { origin, pathname } = new URL(link);
  return jar
    .filter((cookie) => cookie.origin === origin && !hasExpired(cookie, now))
    .filter(({ path }) => `${pathname}/`.startsWith(path.endsWith('/') ? path : `${path}/`))
    .toSorted((a, b) => b.path.length - a.path.length)
    .map(({ name, value }) => `${name}=${value}`)
    .join('; ');
}

function hasExpired({ expiresAt }: SiteCookie, now: number): boolean {
  return expiresAt !== undefined && expiresAt <= now;
}

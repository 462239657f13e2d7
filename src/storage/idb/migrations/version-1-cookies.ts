import { SESSION_COOKIE_MS, type StoredCookie } from '../../../model/net/cookie';

interface ReapOfVersion1 {
  cookies?: { origin: string; path: string; name: string; value: string; expiresAt?: number }[];
}

/** In version 1 each reap kept its own cookies, and sent each to the one origin that had set it. */
export function cookiesOfVersion1(reap: object, now: number): StoredCookie[] {
  const { cookies = [] } = reap as ReapOfVersion1;
  return cookies.map(({ origin, expiresAt = now + SESSION_COOKIE_MS, ...cookie }) => {
    const { hostname, protocol } = new URL(origin);
    const domain = hostname.replace(/^\[|\]$/g, '');
    return { ...cookie, domain, hostOnly: true, secure: protocol === 'https:', setAt: now, expiresAt };
  });
}

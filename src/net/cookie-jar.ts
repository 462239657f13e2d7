import { canonicalDomain, Cookie, defaultPath, domainMatch, getPublicSuffix, pathMatch } from 'tough-cookie';
import { SESSION_COOKIE_MS, type CookieStore, type StoredCookie } from '../model/net/cookie';
import { isLoopback, urlOf } from '../model/link';

const LONGEST = 4096;
/** Chromium's limits. Past them the oldest go. */
const MOST_PER_SITE = 180;
const MOST = 3300;

/** The cookies that hosts have set, for every download, look-up and reap. `given` is a Cookie header of the user's. */
export interface CookieJar {
  /** The Cookie header for a request; empty where there is none. */
  headerFor(url: string, given?: string): Promise<string>;
  /** Takes a reply's Set-Cookie values, one to a line. */
  keep(url: string, setCookie: string, given?: string): Promise<void>;
  /** Empties the jar, and gives how many it held. */
  forget(): Promise<number>;
}

export function createCookieJar(store: CookieStore, now: () => number): CookieJar {
  /** By site, and in each the oldest first. */
  const sites = new Map<string, StoredCookie[]>();
  let loading: Promise<void> | undefined;

  function load(): Promise<void> {
    return (loading ??= store.all().then(
      (cookies) => cookies.sort((a, b) => a.setAt - b.setAt).forEach(add),
      // Downloads report a failing storage themselves, and the next request asks again.
      () => (loading = undefined),
    ));
  }

  function add(cookie: StoredCookie): void {
    const site = siteOf(cookie.domain);
    const isOther = ({ domain, path, name }: StoredCookie): boolean =>
      domain !== cookie.domain || path !== cookie.path || name !== cookie.name;
    sites.set(site, [...(sites.get(site) ?? []).filter(isOther), cookie]);
  }

  /** Takes out, and returns, those that have expired or are over a limit. */
  function evict(): StoredCookie[] {
    const all = [...sites.values()].flat();
    const isAlive = ({ expiresAt }: StoredCookie): boolean => expiresAt > now();
    const allowed = [...sites.values()].flatMap((cookies) => cookies.filter(isAlive).slice(-MOST_PER_SITE));
    const kept = new Set(allowed.sort((a, b) => a.setAt - b.setAt).slice(-MOST));
    for (const [site, cookies] of sites) {
      const left = cookies.filter((cookie) => kept.has(cookie));
      if (left.length > 0) sites.set(site, left);
      else sites.delete(site);
    }
    return all.filter((cookie) => !kept.has(cookie));
  }

  return {
    async headerFor(link, given = '') {
      await load();
      const url = urlOf(link);
      if (sites.size === 0 || !url.protocol.startsWith('http')) return given;
      const host = domainOf(url);
      const users = pairsOf(given);
      // The user's value wins, until the host has answered that very value with another.
      const own = (sites.get(siteOf(host)) ?? [])
        .filter(({ domain, hostOnly }) => (hostOnly ? domain === host : domainMatch(host, domain)))
        .filter(({ path, expiresAt }) => pathMatch(url.pathname, path) && expiresAt > now())
        .filter(({ secure }) => !secure || isSecure(url))
        .filter(({ name, replaces }) => !users.has(name) || users.get(name) === replaces)
        .sort((a, b) => b.path.length - a.path.length);
      const standing = given.split(';').filter((pair) => !own.some(({ name }) => pairsOf(pair).has(name)));
      const pairs = own.map(({ name, value }) => (name ? `${name}=${value}` : value));
      return [...standing.map((pair) => pair.trim()), ...pairs].filter(Boolean).join('; ');
    },

    async keep(link, setCookie, given = '') {
      await load();
      const users = pairsOf(given);
      const cookies = setCookie
        .split('\n')
        .flatMap((line) => cookieOf(line, new URL(link), now()) ?? [])
        .map((cookie) => ({ ...cookie, replaces: users.get(cookie.name) }));
      cookies.forEach(add);
      const evicted = evict();
      const kept = cookies.filter((cookie) => sites.get(siteOf(cookie.domain))?.includes(cookie));
      // On a full disk they still serve until the worker ends.
      void store.change(kept, evicted).catch(() => undefined);
    },

    async forget() {
      await load();
      const all = [...sites.values()].flat();
      sites.clear();
      await store.change([], all);
      return all.length;
    },
  };
}

/** Undefined for one that a browser would not take from this address. */
function cookieOf(line: string, url: URL, now: number): StoredCookie | undefined {
  const cookie = Cookie.parse(line, { loose: true });
  if (!cookie || cookie.key.length + cookie.value.length > LONGEST) return undefined;
  const { key: name, value, secure } = cookie;
  if (/[^ -~\x80-\xff]/.test(name + value) || (secure && !isSecure(url))) return undefined;
  const host = domainOf(url);
  const domain = cookie.cdomain() ?? host;
  // A host may name itself or a parent, short of a public suffix such as co.uk or github.io.
  if (!domainMatch(host, domain) || siteOf(domain) !== siteOf(host)) return undefined;
  const expiry = cookie.isPersistent() ? cookie.expiryTime(new Date(now)) : undefined;
  return {
    name,
    value,
    domain,
    path: cookie.path ?? defaultPath(url.pathname),
    hostOnly: !cookie.domain,
    secure,
    setAt: now,
    expiresAt: expiry ?? now + SESSION_COOKIE_MS,
  };
}

function domainOf({ hostname }: URL): string {
  return canonicalDomain(hostname) ?? hostname;
}

function siteOf(domain: string): string {
  return getPublicSuffix(domain, { allowSpecialUseDomain: true, ignoreError: true }) ?? domain;
}

function isSecure(url: URL): boolean {
  return url.protocol === 'https:' || isLoopback(url);
}

function pairsOf(header: string): Map<string, string> {
  const cookies = header.split(';').flatMap((pair) => Cookie.parse(pair.trim()) ?? []);
  return new Map(cookies.map(({ key, value }) => [key, value]));
}

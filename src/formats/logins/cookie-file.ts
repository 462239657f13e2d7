import { SESSION_COOKIE_MS, type StoredCookie } from '../../model/net/cookie';
import { linesOf } from '../text';

/** Domain, subdomains too, path, secure, expiry, name, value. An editor may have turned the tabs into spaces. */
const LINE =
  /^(?:#HttpOnly_)?\.?([^\s#]+?)(?::\d+)?\s+(true|false)\s+(\/[^\t]*?)\s+(true|false)\s+(?:(-?\d+(?:\.\d+)?)(?: *\t| +))?([!-~]*)(?:\s+([ -~\xa0-\xff]*))?$/i;

/** Reads a Netscape cookie file, as curl, wget and browser add-ons write it. `unread` numbers the other lines. */
export function parseCookieFile(text: string, now: number): { cookies: StoredCookie[]; unread: number[] } {
  const cookies: StoredCookie[] = [];
  const unread: number[] = [];
  for (const [index, line] of linesOf(text).entries()) {
    const [, domain, subdomains = '', path = '/', secure = '', expiry, name = '', value = ''] =
      LINE.exec(line.trim()) ?? [];
    if (domain)
      cookies.push({
        domain: domain.toLowerCase(),
        path,
        name,
        value,
        hostOnly: subdomains.toLowerCase() === 'false',
        secure: secure.toLowerCase() === 'true',
        setAt: now,
        expiresAt: Number(expiry) > 0 ? Number(expiry) * 1000 : now + SESSION_COOKIE_MS,
      });
    else if (!/^\s*(#(?!HttpOnly_)|$)/i.test(line)) unread.push(index + 1);
  }
  return { cookies, unread };
}

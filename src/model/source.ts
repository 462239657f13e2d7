import type { Source } from './download';
import { authorizationOf } from './host-rule';
import { keyOf } from './link';

/** A login in the link travels as a header, so that it stays out of keys, logs and redirects. */
export function sourceOf(link: string, headers?: Record<string, string>): Source {
  const { username, password } = new URL(link);
  const decoded = (text: string): string =>
    new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get('v') ?? text;
  const login =
    username || password
      ? { authorization: authorizationOf({ user: decoded(username), password: decoded(password) }) }
      : undefined;
  return { url: keyOf(link), ...((headers ?? login) && { headers: { ...headers, ...login } }) };
}

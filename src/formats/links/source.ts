import type { Source } from '../../model/download';
import { authorizationOf } from '../../model/net/host-rule';
import { keyOf, urlOf } from '../../model/link';
import { percentDecoded } from './percent';

/** A login in the link travels as a header, so that it stays out of keys, logs and redirects. */
export function sourceOf(link: string, headers?: Record<string, string>): Source {
  const { username, password } = urlOf(link);
  const login =
    username || password
      ? {
          authorization: authorizationOf({
            user: percentDecoded(username),
            password: percentDecoded(password),
          }),
        }
      : undefined;
  return { url: keyOf(link), ...((headers ?? login) && { headers: { ...headers, ...login } }) };
}

import { parseUrl } from '../formats/links/url';
import { authorizationOf, holdsSecretsFor, type HostRule } from '../model/net/host-rule';

const NO_SECRET = /^(user-agent|referer|origin|accept|accept-language|content-type|depth)$/;

/** The engine and the routes set these. A pasted cURL command often holds them too. */
const MANAGED = /^(range|if-range|accept-encoding|host|connection|content-length)$/;

/** By lower-case name. */
export function usableHeaders(headers: Record<string, string> = {}): Record<string, string> {
  const named = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  return Object.fromEntries(named.filter(([name]) => !MANAGED.test(name)));
}

/** What a host rule adds to a request for `url`. */
export function ruleHeaders(rule: HostRule | undefined, url: string): Record<string, string> {
  if (!rule) return {};
  const headers = usableHeaders(rule.headers);
  if (!holdsSecretsFor(rule, new URL(url))) return withoutSecrets(headers);
  return rule.login ? { ...headers, authorization: authorizationOf(rule.login) } : headers;
}

/** What follows a redirect to another origin. As in a browser, a referrer shrinks to its origin. */
export function forOtherOrigin(headers: Record<string, string> = {}): Record<string, string> {
  const { referer = '', ...kept } = withoutSecrets(headers);
  const origin = parseUrl(referer)?.origin;
  return origin ? { ...kept, referer: `${origin}/` } : kept;
}

function withoutSecrets(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => NO_SECRET.test(name)));
}

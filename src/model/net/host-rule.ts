export type Login = { token: string } | { user: string; password: string };

export interface HostRule {
  /** `host` or `host:port`. */
  host: string;
  /** The scheme that its secrets were given for, such as `http`. See `holdsSecretsFor`. */
  scheme?: string;
  connections?: number;
  delayMs?: number;
  /** By lower-case name. */
  headers?: Record<string, string>;
  login?: Login;
  relay?: 'always' | 'never';
  /** A third-party fetch service: an address with `{url}` (percent-encoded) or `{rawUrl}` in it. */
  service?: string;
  /** A small successful reply that holds this text is an error. */
  errorPage?: { text: string; then: 'retry' | 'ask' };
}

/**
 * A rule's limits cover every port and scheme of its host, but its secrets go to one origin: a token for
 * `example.com` must not travel in the clear to `http://example.com`, nor to another program on port 8080.
 */
export function holdsSecretsFor(rule: HostRule, url: URL): boolean {
  if (rule.host !== url.host) return false;
  return rule.scheme ? url.protocol === `${rule.scheme}:` : url.protocol === 'https:' || url.port !== '';
}

export function authorizationOf(login: Login): string {
  if ('token' in login) return `Bearer ${login.token}`;
  const bytes = new TextEncoder().encode(`${login.user}:${login.password}`);
  return `Basic ${btoa(String.fromCharCode(...bytes))}`;
}

export function serviceLink(template: string, url: string): string {
  return template.replace(/\{(raw)?url\}/gi, (_field, raw?: string) => (raw ? url : encodeURIComponent(url)));
}

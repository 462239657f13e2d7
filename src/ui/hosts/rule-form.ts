import { parseHeaderLine } from '../../formats/http/request-header';
import { linesOf } from '../../formats/text';
import { parseUrl } from '../../formats/links/url';
import { serviceLink, type HostRule, type Login } from '../../model/net/host-rule';

export interface LoginFields {
  kind: 'none' | 'basic' | 'token';
  user: string;
  password: string;
  token: string;
}

/** A host rule as it stands in the editor's boxes. An empty number box holds null. */
export interface RuleFields {
  host: string;
  login: LoginFields;
  headers: string;
  connections: number | null;
  delaySeconds: number | null;
  relay: NonNullable<HostRule['relay']> | 'auto';
  service: string;
  errorText: string;
  onError: 'retry' | 'ask';
}

export function fieldsOf(rule: HostRule = { host: '' }): RuleFields {
  const { login } = rule;
  return {
    host: addressOf(rule),
    login: {
      kind: !login ? 'none' : 'token' in login ? 'token' : 'basic',
      user: '',
      password: '',
      token: '',
      ...login,
    },
    headers: Object.entries(rule.headers ?? {})
      .map(([name, value]) => `${name}: ${value}`)
      .join('\n'),
    connections: rule.connections ?? null,
    delaySeconds: rule.delayMs ? rule.delayMs / 1000 : null,
    relay: rule.relay ?? 'auto',
    service: rule.service ?? '',
    errorText: rule.errorPage?.text ?? '',
    onError: rule.errorPage?.then ?? 'retry',
  };
}

export function addressOf({ scheme, host }: HostRule): string {
  return scheme ? `${scheme}://${host}` : host;
}

/** Throws an error whose message says what to correct. */
export function ruleOf(fields: RuleFields): HostRule {
  const errorText = fields.errorText.trim();
  return {
    ...hostIn(fields.host.trim()),
    login: loginOf(fields.login),
    headers: headersIn(fields.headers),
    connections: fields.connections ?? undefined,
    delayMs: fields.delaySeconds ? Math.round(fields.delaySeconds * 1000) : undefined,
    relay: fields.relay === 'auto' ? undefined : fields.relay,
    service: serviceIn(fields.service.trim()),
    errorPage: errorText ? { text: errorText, then: fields.onError } : undefined,
  };
}

export function loginOf({ kind, user, password, token }: LoginFields): Login | undefined {
  if (kind === 'none') return undefined;
  if (kind === 'basic') {
    if (user.includes(':'))
      throw new Error('A user name cannot hold a colon. Put the password in its own box.');
    return { user: user.trim(), password };
  }
  const bare = token.trim().replace(/^(authorization:\s*)?bearer\s+/i, '');
  if (!/^[!-~]+$/.test(bare))
    throw new Error('A token is one word of Latin letters, digits and signs. Paste it again.');
  return { token: bare };
}

function hostIn(text: string): Pick<HostRule, 'host' | 'scheme'> {
  const hasScheme = /^(https?|ftps?):\/\//i.test(text);
  const url =
    /[*,\s]/.test(text) || hasScheme !== text.includes('://')
      ? undefined
      : parseUrl(hasScheme ? text : `https://${text}`);
  if (!url)
    throw new Error('Give one host, such as example.org or http://nas.local:8080, without wildcards.');
  if (!hasScheme && url.port === '80') return { host: url.hostname, scheme: 'http' };
  return { host: url.host, scheme: hasScheme ? url.protocol.slice(0, -1) : undefined };
}

function headersIn(text: string): HostRule['headers'] {
  const entries = linesOf(text)
    .filter((line) => line.trim())
    .map((line, index) => {
      const header = parseHeaderLine(line);
      if (!header) throw new Error(`Header ${index + 1} is not of the form “Name: value” in Latin letters.`);
      return header;
    });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function serviceIn(template: string): string | undefined {
  const sample = serviceLink(template, 'https://example.org/');
  if (template && (sample === template || !/^https?:$/.test(parseUrl(sample)?.protocol ?? '')))
    throw new Error('A fetch service is an https address with {url} where the link goes.');
  return template || undefined;
}

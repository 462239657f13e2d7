// Takes logins and endpoints from where curl, wget, hf, gh and aws keep them.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseUrl } from '../../../formats/links/url';
import { parseCookieFile } from '../../../formats/logins/cookie-file';
import { parseNetrc, type NetrcEntry } from '../../../formats/logins/netrc';
import { unusable } from '../../../formats/unusable';
import { sentenceOf } from '../../../formats/lists/link-set';
import type { StoredCookie } from '../../../model/net/cookie';
import type { HostRule, Login } from '../../../model/net/host-rule';
import { problemOf } from '../../../model/problem';
import { DEFAULT_SETTINGS, type S3Settings } from '../../../model/settings';
import { causeOf } from '../../../text/causes';
import type { Links } from '../download/types';
import type { Options } from './api';
import { readLinks } from './given-links';
import { readText } from './read-text';

type Env = NonNullable<Options['env']>;

/** What `options.settings` says outranks the environment. */
export async function withLogins<Given extends Options>(links: Links, options: Given): Promise<Given> {
  const { env = process.env, settings = {}, cookies = [] } = options;
  const [hub, s3] = [endpointIn(env, 'HF_ENDPOINT'), s3In(env)];
  const endpoints = {
    ...DEFAULT_SETTINGS.endpoints,
    ...(hub && { huggingFace: hub }),
    ...settings.endpoints,
  };
  const tokens = [
    ...tokenRule(endpoints.huggingFace, await hubToken(env), 'HF_TOKEN'),
    ...tokenRule(endpoints.gitHub, env.GH_TOKEN || env.GITHUB_TOKEN, 'GH_TOKEN'),
  ];
  const logins = [...tokens, ...netrcRules(await readNetrc(options, env), links)];
  return {
    ...options,
    cookies: [...(await readCookies(options)), ...cookies],
    settings: { s3, ...settings, endpoints, hostRules: merged(settings.hostRules ?? [], logins) },
  };
}

export function hubHome(env: Env): string {
  return expanded(env.HF_HOME || join(env.XDG_CACHE_HOME || '~/.cache', 'huggingface'), env);
}

export function expanded(path: string, env: Env): string {
  return path.replace(/^~(?=[/\\]|$)/, () => env.HOME || homedir());
}

export function ruleAt({ host, protocol }: URL): HostRule {
  return { host, scheme: protocol.slice(0, -1) };
}

/** Only one rule applies to a request, so a given rule takes in the login for its origin. */
function merged(given: HostRule[], logins: HostRule[]): HostRule[] {
  const loginOf = ({ host, scheme = 'https' }: HostRule): Login | undefined =>
    logins.find((rule) => rule.host === host && rule.scheme === scheme)?.login;
  return [...given.map((rule) => ({ login: loginOf(rule), ...rule })), ...logins];
}

function endpointIn(env: Env, name: string): string | undefined {
  const text = env[name]?.trim();
  if (!text) return undefined;
  const url = /^https?:\/\//i.test(text) ? parseUrl(text) : undefined;
  if (!url) throw unusable(`${name} must be an address that starts with https:// or http://.`);
  return url.origin + url.pathname.replace(/\/+$/, '');
}

function s3In(env: Env): S3Settings {
  return {
    endpoint: endpointIn(env, 'AWS_ENDPOINT_URL_S3') ?? endpointIn(env, 'AWS_ENDPOINT_URL') ?? '',
    region: (env.AWS_REGION || env.AWS_DEFAULT_REGION || '').trim(),
    accessKeyId: env.AWS_ACCESS_KEY_ID?.trim() ?? '',
    secretAccessKey: env.AWS_SECRET_ACCESS_KEY?.trim() ?? '',
    sessionToken: env.AWS_SESSION_TOKEN?.trim() ?? '',
  };
}

async function hubToken(env: Env): Promise<string | undefined> {
  if (env.HF_TOKEN?.trim()) return env.HF_TOKEN;
  if (/^(1|on|yes|true)$/i.test(env.HF_HUB_DISABLE_IMPLICIT_TOKEN ?? '')) return undefined;
  // `hf auth login` writes it. Most downloads need no token, so one that cannot be read stops none.
  const path = expanded(env.HF_TOKEN_PATH || join(hubHome(env), 'token'), env);
  return existsSync(path) ? readText(path).catch(() => undefined) : undefined;
}

function tokenRule(endpoint: string, text: string | undefined, name: string): HostRule[] {
  const token = text?.trim();
  if (!token) return [];
  if (/[^!-~]/.test(token)) throw unusable(`${name} holds a space or another character that no token has.`);
  return [{ ...ruleAt(new URL(endpoint)), login: { token } }];
}

async function readNetrc({ netrc, onNote }: Options, env: Env): Promise<NetrcEntry[]> {
  if (netrc === false) return [];
  const named = netrc || env.NETRC;
  const path = named || ['~/.netrc', '~/_netrc'].map((usual) => expanded(usual, env)).find(existsSync);
  if (!path) return [];
  const text = await readText(path).catch((error: unknown) => {
    if (netrc) throw error;
    onNote?.(causeOf(problemOf(error)));
    return '';
  });
  const { entries, unread } = parseNetrc(text);
  for (const note of sentenceOf(`Lines of ${path} with a word that was not understood`, unread.map(String)))
    onNote?.(`${note} Put a password that has spaces in double quotes.`);
  return entries;
}

/**
 * A `machine` gets its login over https wherever a link or a redirect leads to it. Another port or scheme, and the
 * `default` login, need a link of the user's own to that origin.
 */
function netrcRules(entries: NetrcEntry[], links: Links): HostRule[] {
  if (entries.length === 0) return [];
  const origins = new Set(entries.flatMap(({ machine }) => (machine ? `https://${machine}` : [])));
  for (const { url, suppliedBy } of readLinks(links).files)
    if (suppliedBy === undefined && /^(ht|f)tps?:/.test(url)) origins.add(url.split('/', 3).join('/'));
  return [...origins].flatMap((origin) => {
    const url = parseUrl(origin);
    if (!url) return [];
    const entryOf = (name?: string): NetrcEntry | undefined =>
      entries.find(({ machine }) => machine === name);
    const entry = entryOf(url.host) ?? entryOf(url.hostname) ?? entryOf(undefined);
    return entry ? { ...ruleAt(url), login: { user: entry.user, password: entry.password } } : [];
  });
}

async function readCookies({ cookieFile, onNote }: Options): Promise<StoredCookie[]> {
  if (cookieFile === undefined) return [];
  const { cookies, unread } = parseCookieFile(await readText(cookieFile), Date.now());
  if (cookies.length === 0 && unread.length > 0)
    throw unusable(
      `${cookieFile} is not a Netscape cookie file, whose lines have seven fields separated by tabs. Export the cookies in that format.`,
    );
  for (const note of sentenceOf(`Lines of ${cookieFile} that hold no cookie`, unread.map(String)))
    onNote?.(note);
  if (cookies.every(({ expiresAt }) => expiresAt <= Date.now()))
    onNote?.(`${cookieFile} holds no cookie that is still valid. Export it again.`);
  return cookies;
}

import {
  isSignature,
  looksRandom,
  MASK,
  maskedOf,
  parametersOf,
  withParameters,
  type Parameter,
} from '../../model/link';
import { percentDecoded } from './percent';

/** Names that hold a secret, besides those of a signature. */
const SECRET =
  /^(key|.*[-_]key|.*(api|app|pass|rl|resource|secret|private|license|subscription)key|pwd?|pass(wd|code|phrase)?|sid|cfid|.*sess(ion)?[-_]?(id)?|.*ticket|authorization|otp|pin)$/i;
/** Alone, these may just as well name the file. */
const AMBIGUOUS = /^(md5|exp|s[etpvr]|spr|policy)$/i;
/** Names that say which file is meant, or in what form. */
const HARMLESS =
  /^((file|doc|document|item|record|dataset|persistent|version|unique|object)?[-_]?id|uuid|acc(ession)?|file|(file)?[-_]?(name|path)|dir|folder|dataset|format|type|ext|v|ver|version|rev(ision)?|ref|branch|tag|commit|sha(1|256)|lang|os|arch|platform|product|page|part|year|date|download|dl|raw|export|inline)$/i;

/** Names that hold a secret on some sites, and an id on others. */
const DOUBTFUL =
  /(code|hash|nonce|salt|invite|invitation|share|access|cred(ential)?s?|verifier|verify|licen[cs]e|serial|key|private|bearer|pa?ss?w(or)?d|pass|(^|[-_])pw)$|secret|token/i;
const USER = /^(u|usr|uname|(user|login|account)[-_]?(name|id)?|e?mail)$/i;
/** Beside a user's name, these are the password. */
const PASSWORD = /^(p|pa|ps|pswd?|k|code)$/i;
/** Too short to open anything: a page's number, a switch, a country. */
const TRIVIAL = /^(\d{0,3}|[a-z]{2}|[A-Z]{2,3}|true|false)$/;
const NUMBER = /^\d{1,12}([-.,_]\d{1,4})*$/;
/** A word, a number, or an accession such as `GSE1234`. */
const PLAIN_WORD = /^(\p{Lu}?\p{Ll}{0,15}|\p{Lu}{1,5}|\p{L}{0,4}\d{1,12}|\p{Lo}+)$/u;
/** As the value of a bare `key`, these say which file is meant: a numbered part, or a file's path. */
const NAMES_A_FILE =
  /^((chapter|section|part|page|vol(ume)?|lesson|lecture|episode|issue|week|track|figure|table|report|file|doc|item)[-_]?\d{1,4}|[\w /-]+\.(csv|tsv|json|xml|txt|pdf|zip|gz|tar|iso|bin|jpe?g|png|mp[34]))$/i;
const SHORTEST_KEY = 6;

/** How sure it is that a parameter opens something to whoever reads it. */
const RISK = { none: 0, unclear: 1, possible: 2, likely: 3, known: 4 };

function riskOf(parameter: Parameter, hasUser: boolean): number {
  const { name } = parameter;
  const value = percentDecoded(parameter.value);
  if (/^key$/i.test(name) && NAMES_A_FILE.test(value) && !looksRandom(value)) return RISK.none;
  if (isSecretName(name) || (hasUser && PASSWORD.test(name) && !TRIVIAL.test(value))) return RISK.known;
  // A value may be a link, or a list of parameters, with a secret of its own.
  if (value.match(/(?<=^|[?&;~])[\w-]+(?==[^=])/g)?.some(isSecretName)) return RISK.known;
  if (HARMLESS.test(name)) return value.includes('?') ? RISK.unclear : RISK.none;
  if (TRIVIAL.test(value)) return RISK.none;
  if (looksRandom(value)) return DOUBTFUL.test(name) ? RISK.known : RISK.likely;
  if (DOUBTFUL.test(name) || looksLikeKey(value)) return RISK.possible;
  // A name of a letter or two does not say what its word is.
  const isWords = name.length > 2 && value.split(/[-_.,:/+ ]/).every((word) => PLAIN_WORD.test(word));
  return NUMBER.test(value) || isWords ? RISK.none : RISK.unclear;
}

function isSecretName(name: string): boolean {
  return isSignature({ name, value: '' }) || SECRET.test(name);
}

/** Letters and digits take turns in it, as they do in no name. */
function looksLikeKey(value: string): boolean {
  return (
    !value.includes('.') && /([a-z]+\d+){3}|(\d+[a-z]+){3}|-[\da-f]{4}-[\da-f]{12}$/i.test(value.slice(0, 64))
  );
}

function judgeOf(parameters: Parameter[]): (parameter: Parameter) => number {
  const hasUser = parameters.some(({ name }) => USER.test(name));
  return (parameter) => riskOf(parameter, hasUser);
}

function namesAtRisk(link: string, least: number): string[] {
  const parameters = parametersOf(link);
  const judge = judgeOf(parameters);
  const names = parameters.filter((parameter) => judge(parameter) >= least).map(({ name }) => name);
  return names.every((name) => AMBIGUOUS.test(name)) ? [] : names;
}

function without(link: string, names: string[]): string {
  return withParameters(link, ({ name, value }) => (names.includes(name) ? undefined : value));
}

/** For a site's own links, which its owner must recognise: all stays but what is a secret by its name. */
export function withoutKnownSecrets(link: string): string {
  return without(link, namesAtRisk(link, RISK.known));
}

/** The names of the parameters that are secrets, by their names or by their long random values. */
export function secretsIn(link: string): string[] {
  return namesAtRisk(link, RISK.likely);
}

/** For the names of files, and a reap's record. */
export function withoutSecrets(link: string): string {
  return without(link, secretsIn(link));
}

/** Those of `secretsIn`, and what is a secret on some sites only, such as `code`. */
export function possibleSecretsIn(link: string): string[] {
  return namesAtRisk(link, RISK.possible);
}

/** For the user's own links, where they leave the app and should still work. */
export function withoutPossibleSecrets(link: string): string {
  return without(link, possibleSecretsIn(link));
}

/** For exports that go to other people: all is masked but ordinary ids, numbers and words. */
export function linkToShare(link: string): string {
  const judge = judgeOf(link.includes('=') ? parametersOf(link) : []);
  return maskedOf(link, (parameter) => judge(parameter) === RISK.none);
}

/** Gives what masks the keys of these links in a text that may have been made from them, such as a file's path. */
export function withoutKeysOf(links: readonly string[]): (text: string) => string {
  const keys = links.flatMap(keysIn).filter(({ length }) => length >= SHORTEST_KEY);
  return (text) =>
    keys.reduce((rest, key) => rest.replaceAll(key, MASK).replaceAll(percentDecoded(key), MASK), text);
}

function keysIn(link: string): string[] {
  const shared = linkToShare(link);
  if (!shared.includes(MASK)) return [];
  const foldersOf = (url: string): string[] => new URL(url).pathname.split('/');
  const [shown, names] = [foldersOf(shared), possibleSecretsIn(link)];
  return [
    ...foldersOf(link).filter((_, index) => shown[index] === MASK),
    ...parametersOf(link).flatMap(({ name, value }) => (names.includes(name) ? value : [])),
  ];
}

/** Like `linkToShare`, for what was meant as a link and may be none. */
export function mistypedToShare(typed: string): string {
  const text = typed.replace(/(?<=^|\/)[^\s/:]*:[^\s/]*@/, '').replace(/(?<=^[\w-]+: ).+/, MASK);
  const base = 'https://host.invalid/';
  return percentDecoded(linkToShare(base + text).slice(base.length));
}

/** A log line or a message, with each link in it masked. */
export function textToShare(text: string): string {
  return text
    .replace(/\b[a-z][a-z\d]{1,9}:\/\/[^\s"”<>]+/gi, (link) => (URL.canParse(link) ? maskedOf(link) : '…'))
    .replace(/(;[\w.-]+=)[^\s/;?]+/g, `$1${MASK}`);
}

import {
  isSignature,
  looksRandom,
  MASK,
  maskedOf,
  parametersOf,
  withParameters,
  type Parameter,
} from '../model/link';
import { percentDecoded } from './percent';

/** Names that hold a secret, besides those of a signature. */
const SECRET =
  /^(key|.*[-_]key|.*(api|app|pass|rl|resource|secret|private|license|subscription)key|pwd?|pass(wd|code|phrase)?|sid|cfid|.*sess(ion)?[-_]?(id)?|.*ticket|authorization|otp|pin)$/i;
/** Alone, these may just as well name the file. */
const AMBIGUOUS = /^(md5|exp|s[etpvr]|spr|policy)$/i;
/** Names that say which file is meant, or in what form. */
const HARMLESS =
  /^((file|doc|document|item|record|dataset|persistent|version|unique|object)?[-_]?id|uuid|acc(ession)?|file|(file)?[-_]?(name|path)|dir|folder|dataset|format|type|ext|v|ver|version|rev(ision)?|ref|branch|tag|commit|sha(1|256)|lang|os|arch|platform|product|page|part|year|date|download|dl|raw|export|inline)$/i;

function isSecret(parameter: Parameter): boolean {
  const { name, value } = parameter;
  if (isSignature(parameter) || SECRET.test(name)) return true;
  // A value may be a link, or a list of parameters, with a secret of its own.
  const inner = percentDecoded(value).match(/(?<=^|[?&;~])[\w-]+(?==[^=])/g) ?? [];
  if (inner.some((name) => isSecret({ name, value: '' }))) return true;
  return !HARMLESS.test(name) && looksRandom(value);
}

function isHarmless(parameter: Parameter): boolean {
  const { name, value } = parameter;
  return (
    !isSecret(parameter) &&
    (HARMLESS.test(name) ? !/\?|%3f/i.test(value) : /^(\d{0,3}|true|false)$/i.test(value))
  );
}

/** The names of the parameters that may open something to whoever reads them. */
export function secretsIn(link: string): string[] {
  const names = parametersOf(link)
    .filter(isSecret)
    .map(({ name }) => name);
  return names.every((name) => AMBIGUOUS.test(name)) ? [] : names;
}

/** For names, and for exports whose links must still work: all that is not known as a secret stays. */
export function withoutSecrets(link: string): string {
  const secrets = new Set(secretsIn(link));
  return withParameters(link, ({ name, value }) => (secrets.has(name) ? undefined : value));
}

/** For exports that go to other people: all that is not known to be harmless is masked. */
export function linkToShare(link: string): string {
  return maskedOf(link, isHarmless);
}

/** A log line or a message, with each link in it masked. */
export function textToShare(text: string): string {
  return text
    .replace(/\b[a-z][a-z\d]{1,9}:\/\/[^\s"”<>]+/gi, (link) => (URL.canParse(link) ? maskedOf(link) : '…'))
    .replace(/(;[\w.-]+=)[^\s/;?]+/g, `$1${MASK}`);
}

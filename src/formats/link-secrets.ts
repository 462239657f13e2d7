import { keyOf, unsignedOf } from '../model/link';

/** Names that hold a secret, besides those of a signature. */
const SECRET =
  /^(key|.*(pass|rl|resource|secret|private|license)[-_]?key|pwd?|pass(wd|code)?|sid|.*sess(ion)?[-_]?(id)?|ticket|otp)$/i;
/** Alone, these may just as well name the file. */
const AMBIGUOUS = /^(md5|exp|s[etpvr]|spr|policy)$/i;

/** The query parameters that may open something to whoever reads them, and so stay out of every export. */
export function secretsIn(link: string): string[] {
  const kept = new URL(unsignedOf(link)).searchParams;
  const names = [...new URL(link).searchParams.keys()].filter((name) => !kept.has(name) || SECRET.test(name));
  return names.every((name) => AMBIGUOUS.test(name)) ? [] : names;
}

export function withoutSecrets(link: string): string {
  const url = new URL(keyOf(link));
  for (const name of secretsIn(link)) url.searchParams.delete(name);
  return url.href;
}

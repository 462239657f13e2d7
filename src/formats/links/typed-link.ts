import { ProblemError } from '../../model/problem';
import { parseUrl } from './url';

/** The schemes of handlers, besides the web's, whose links are also picked out of prose and tables. */
export const HANDLER_SCHEMES = 's3|hf';
export const LINK_START = `(?:https?|ftps?|${HANDLER_SCHEMES})://`;

const WITH_SCHEME = /^([a-z][a-z\d+.-]+:\/\/|(https?|ftp):[/\\]|data:[^,\s]*,)/i;
const LOCAL_HOST = /^(localhost|\d{1,3}(\.\d{1,3}){3}|\[[\da-f:]+\])(:\d+)?(\/|$)|^[\w-]+:\d+\//i;
/** A path or `www.` is required, since `report.zip` is a well-formed host name too. */
const NAMED_HOST = /^(\/\/)?(www\.[\p{L}\d.-]+$|([\p{L}\d-]+\.)+\p{L}[\p{L}\d-]+(:\d+)?\/)/iu;

export function startsLikeLink(text: string): boolean {
  return WITH_SCHEME.test(text) || LOCAL_HOST.test(text) || NAMED_HOST.test(text);
}

/** The URL that a person means by `text`, which may lack its scheme. Throws a `ProblemError` if there is none. */
export function typedLink(text: string): string {
  const url = startsLikeLink(text) ? parseUrl(withScheme(text)) : null;
  if (url) return url.href;
  const scheme = WITH_SCHEME.test(text) ? undefined : /^([a-z]{2,}):[^\s\d]\S*$/i.exec(text)?.[1];
  throw new ProblemError(
    scheme ? { kind: 'unsupported-scheme', scheme: scheme.toLowerCase() } : { kind: 'not-a-link', text },
  );
}

function withScheme(text: string): string {
  if (WITH_SCHEME.test(text)) return text;
  return `${LOCAL_HOST.test(text) ? 'http' : 'https'}://${text.replace(/^\/\//, '')}`;
}

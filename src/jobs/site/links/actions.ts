import { extensionOf, isSurelyFile } from '../../../formats/files/file-types';
import { percentDecoded } from '../../../formats/links/percent';
import { commands, signsOut, wordsOf } from '../../../formats/web/action-words';
import type { ActionSign, Link } from '../../../model/jobs/reap-address';

/** These hold what a visitor typed, or where they came from. */
const QUOTES = /^(q|query|search|next|return.*|redirect.*)$/i;
const NAMES_ACTION = /^(act(ion)?|do|op|cmd|task)$/i;
/** A number that is no year. */
const ID = /^(?!(19|20)\d\d$)\d+$/;

/** Whether asking for the address might do something, by its own words or by how pages link to it. */
export function looksLikeAction({ url, role, action }: Link): boolean {
  if (role === 'start' || role === 'picked' || role === 'robots') return false;
  if (action) return true;
  const { pathname, searchParams } = new URL(url);
  const inQuery = [...searchParams].some(
    ([name, value]) =>
      !QUOTES.test(name) &&
      [name, value].map(wordsOf).some((words) => signsOut(words) || commands(words, NAMES_ACTION.test(name))),
  );
  if (inQuery) return true;
  if (isSurelyFile(pathname)) return false;
  const parts = percentDecoded(pathname.replace(/(\.\w+|\/)$/, '')).split('/');
  const followsId = ID.test(parts.at(-2) ?? '');
  // A manual has pages such as `delete.html`, which are given nothing to act on.
  const isStatic = /^x?html?$/.test(extensionOf(pathname)) && searchParams.size === 0;
  return parts
    .slice(-2)
    .map(wordsOf)
    .some((words) => signsOut(words) || (!isStatic && commands(words, followsId)));
}

/** What two links to one address say together. A plain link outweighs only a hint. */
export function jointSign(a: ActionSign | undefined, b: ActionSign | undefined): ActionSign | undefined {
  return [a, b].find((sign) => sign && sign !== 'hinted') ?? (a && b);
}

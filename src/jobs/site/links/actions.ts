import { extensionOf, isSurelyFile } from '../../../formats/files/file-types';
import { percentDecoded } from '../../../formats/links/percent';
import type { ActionSign, Link } from '../../../model/jobs/reap-address';

const SIGNS_OUT = /\b(log|sign) ?(out|off)\b|userlogout|\b(abmelden|d[eé]connexion|cerrar sesi[oó]n)\b/;
const VERBS = new Set(
  `delete del remove destroy erase trash purge discard clear reset revert rollback cancel revoke disable deactivate
  unsubscribe subscribe unpublish approve reject ban block toggle vote upvote downvote follow unfollow watch unwatch`.split(
    /\s+/,
  ),
);
/** Longer names are titles, such as `how-to-delete-a-branch`. */
const MOST_WORDS = 3;
/** These hold what a visitor typed, or where they came from. */
const QUOTES = /^(q|query|search|next|return.*|redirect.*)$/i;

/** Whether asking for the address might do something, by its own words or by how pages link to it. */
export function looksLikeAction({ url, role, action }: Link): boolean {
  if (role === 'start' || role === 'picked' || role === 'robots') return false;
  if (action) return true;
  const { pathname, searchParams } = new URL(url);
  const inQuery = [...searchParams].flatMap((pair) => (QUOTES.test(pair[0]) ? [] : pair)).map(wordsOf);
  if (inQuery.some((words) => signsOut(words) || commands(words))) return true;
  if (isSurelyFile(pathname)) return false;
  const inPath = percentDecoded(pathname.replace(/\.\w+$/, ''))
    .split('/')
    .map(wordsOf);
  // A manual has pages such as `delete.html`, which are given nothing to act on.
  const isStatic = /^x?html?$/.test(extensionOf(pathname)) && searchParams.size === 0;
  return inPath.slice(-2).some((words) => signsOut(words) || (!isStatic && commands(words)));
}

/** What two links to one address say together. A plain link outweighs a hint, but not a question. */
export function jointSign(a: ActionSign | undefined, b: ActionSign | undefined): ActionSign | undefined {
  return a === 'confirmed' || b === 'confirmed' ? 'confirmed' : a && b;
}

function wordsOf(name: string): string[] {
  const spaced = name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return spaced.match(/\p{L}+/gu) ?? [];
}

function signsOut(words: string[]): boolean {
  return words.length <= MOST_WORDS + 1 && SIGNS_OUT.test(words.join(' '));
}

function commands(words: string[]): boolean {
  return (
    words.length <= MOST_WORDS &&
    words.some((word) => VERBS.has(word) || /^(delete|remove)(?![dr]$)/.test(word))
  );
}

import { linesOf } from '../text';

export interface NetrcEntry {
  /** In lower case. Absent in the `default` entry. */
  machine?: string;
  user: string;
  password: string;
}

const WORD = /"((?:[^"\\]|\\.)*)"(?=\s|$)|\S+/g;
const TAKES_VALUE = ['machine', 'login', 'user', 'password', 'account'];
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** Reads a `.netrc` as curl does. `unread` numbers the lines with a word that is no keyword, which may be a secret. */
export function parseNetrc(text: string): { entries: NetrcEntry[]; unread: number[] } {
  const entries: NetrcEntry[] = [];
  const unread: number[] = [];
  // A keyword's value may stand on a later line.
  let awaited: string | undefined;
  let isMacro = false;

  function take(keyword: string, value: string): void {
    const entry = entries.at(-1);
    if (keyword === 'machine') entries.push({ machine: value.toLowerCase(), user: '', password: '' });
    else if (entry && keyword !== 'account') entry[keyword === 'password' ? 'password' : 'user'] = value;
  }

  for (const [index, line] of linesOf(text).entries()) {
    // A macro runs to the next empty line.
    if (isMacro) isMacro = line.trim() !== '';
    if (isMacro || line.trimStart().startsWith('#')) continue;
    for (const [word, quoted] of line.matchAll(WORD)) {
      const keyword = word.toLowerCase();
      if (awaited) {
        take(awaited, quoted?.replace(/\\(.)/g, (_, letter: string) => ESCAPES[letter] ?? letter) ?? word);
        awaited = undefined;
      } else if (TAKES_VALUE.includes(keyword)) awaited = keyword;
      else if (keyword === 'default') entries.push({ user: '', password: '' });
      else {
        isMacro = keyword === 'macdef';
        if (!isMacro && !word.startsWith('#')) unread.push(index + 1);
        break;
      }
    }
  }
  return { entries: entries.filter(({ user, password }) => user || password), unread };
}

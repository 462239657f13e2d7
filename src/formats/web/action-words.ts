// Words by which an address or a link's markup shows that following it may do something.
import { decodeHTML } from 'entities/decode';

/** Longer names are titles, such as `how-to-delete-a-branch`. */
const MOST_WORDS = 3;
/** In scripts that have no spaces between words. */
const MOST_CHARACTERS = 10;

const SIGNS_OUT = patternOf(`\\b(log|sign).?(out|off)\\b userlogout abmelden ausloggen deconnexion deconnecter
  cerrar.sesion ^salir$ ^sair$ terminar.sessao ^esci$ disconnetti uitloggen afmelden wyloguj odhlasit logga.ut logg.ut
  log.ud kirjaudu.ulos cıkıs.yap ^выйти ^выход$ ^вийти đang.xuat 退出 登出 注销 ログアウト サインアウト 로그아웃`);
const DESTROYS = new Set(
  wordsOf(`delete remove destroy erase trash purge discard empty revoke deactivate unsubscribe cancel
  löschen loeschen entfernen leeren stornieren abbestellen supprimer effacer retirer annuler vider désabonner
  eliminar borrar quitar cancelar vaciar excluir apagar remover deletar elimina cancella rimuovi verwijder verwijderen
  usuń smazat odstranit radera slet slett poista törlés sil șterge hapus xóa удалить отменить отписаться видалити
  διαγραφή حذف מחק`),
);
const DESTROYS_UNSPACED = /删除|刪除|移除|清空|取消|削除|解除|삭제/;
/** Ordinary links have these in their text, as in "Watch the talk", but seldom in their address. */
const CHANGES = new Set(
  wordsOf(`clear reset revert rollback disable subscribe unpublish approve reject ban block toggle vote upvote downvote
  follow unfollow watch unwatch`),
);
/** These also name ordinary pages, so they count only where they are applied to something. */
const MAY_CHANGE = new Set(
  wordsOf(`archive unarchive close reopen accept decline publish hide lock unlock restore leave join enable activate
  like unlike star unstar`),
);

const LABEL = /\s(?:alt|title|aria-label)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/gi;
const ACTION_CLASS =
  /\sclass\s*=\s*(?:"[^"]*|'[^']*|[^\s"'>]*)(?:(?:delete|trash|destroy|(?:log|sign)[-_]?out)(?![a-z])|remove(?![\w-]))/i;

/** In lower case and without accents. */
export function wordsOf(name: string): string[] {
  return folded(name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase()).match(/\p{L}+/gu) ?? [];
}

export function signsOut(words: string[]): boolean {
  return isShort(words, MOST_WORDS + 1) && SIGNS_OUT.test(words.join(' '));
}

/** Of a part of an address. `hasObject` says that what it would act on is named beside it. */
export function commands(words: string[], hasObject: boolean): boolean {
  // Between two words, `del` is Spanish or Italian.
  const isShortened = words[0] === 'del' || words.at(-1) === 'del';
  const isVerb = (word: string): boolean =>
    destroys(word) ||
    CHANGES.has(word) ||
    (hasObject && words.length === 1 && MAY_CHANGE.has(word)) ||
    /^(delete|remove)(?![dr]$)/.test(word);
  return isShort(words, MOST_WORDS) && (isShortened || words.some(isVerb));
}

/** From a link's whole element: what it shows, what it tells a screen reader, and its icon's class. */
export function signInMarkup(element: string): 'named' | 'hinted' | undefined {
  const text = element.replace(/<[^>]*>?/g, ' ');
  const labels = [...element.matchAll(LABEL)].map((match) => match[1] ?? match[2] ?? match[3] ?? '');
  const names = [text, ...labels].map((name) => wordsOf(decodeHTML(name)));
  if (names.some((words) => signsOut(words) || (isShort(words, MOST_WORDS) && words.some(destroys))))
    return 'named';
  if (ACTION_CLASS.test(element)) return names[0]?.length ? 'hinted' : 'named';
  const opensWithOne = names.some((words) => DESTROYS.has(words[0] ?? '') || signsOut(words.slice(0, 2)));
  return opensWithOne ? 'hinted' : undefined;
}

function destroys(word: string): boolean {
  return DESTROYS.has(word) || DESTROYS_UNSPACED.test(word);
}

function isShort(words: string[], most: number): boolean {
  return words.length <= most && words.every((word) => word.length <= MOST_CHARACTERS || word < '\u2e80');
}

function folded(text: string): string {
  return text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize();
}

/** Any of these alternatives, which are separated by white space. */
function patternOf(alternatives: string): RegExp {
  return new RegExp(folded(alternatives).split(/\s+/).join('|'));
}

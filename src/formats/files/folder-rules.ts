import type { Download } from '../../model/download';
import type { FolderRule, Settings } from '../../model/settings';
import { fileFilter } from './file-filter';
import { knownKindOf } from './file-kinds';
import { safeName } from './file-name';
import { safeFolder } from './paths';
import { USUAL_FOLDERS } from './usual-folders';

/** Windows limits a whole path, which a title must not use up. */
const MOST_TITLE_LETTERS = 80;

type Sorted = Pick<Download, 'key' | 'name' | 'addedAt' | 'given'>;

/** The subfolder that the rules give a file, if any. Files picked from one page are not separated by the usual ones. */
export function folderByRules({ usual, rules }: Settings['sorting'], file: Sorted): string | undefined {
  const own = rules.find((rule) => rule.folder.trim() && fits(rule, file))?.folder;
  if (file.given.page?.together)
    return filledIn(/{title}/i.test(own ?? '') ? own! : `${own ?? ''}/{title}`, file);
  const folder = own ?? (usual ? USUAL_FOLDERS[knownKindOf(file.name) ?? ''] : undefined);
  return folder && filledIn(folder, file);
}

function fits({ by, match }: FolderRule, { key, name, given }: Sorted): boolean {
  if (!match.trim()) return false;
  if (by === 'type') return knownKindOf(name) === match;
  if (by === 'name') return fileFilter(match)(name);
  const hosts = [key, given.page?.url ?? ''].map(siteIn);
  const sites = match
    .split(/[\s,;]+/)
    .map((word) => siteIn(word.includes('://') ? word : `http://${word.replace(/^\*?\./, '')}`));
  return sites.some((site) => site && hosts.some((host) => `.${host}`.endsWith(`.${site}`)));
}

function siteIn(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname.replace(/^www\./, '') : '';
}

/** Only the rule's own slashes make folders: what is filled in stays within one name, and hides no folder. */
function filledIn(folder: string, { key, addedAt, given: { page } }: Sorted): string {
  const site = siteIn(page?.url ?? key);
  const title = [...safeName(page?.title?.replace(/\s+/g, ' ').trim() || site)].slice(0, MOST_TITLE_LETTERS);
  const day = new Date(addedAt);
  const values: Record<string, string> = {
    site: safeName(site),
    title: title.join('').replace(/^[.~\s]+/, '') || safeName(site),
    date: new Date(addedAt - day.getTimezoneOffset() * 60_000).toISOString().slice(0, 10),
  };
  return safeFolder(
    folder.replace(/{(site|title|date)}/gi, (_, name: string) => values[name.toLowerCase()]!),
  );
}

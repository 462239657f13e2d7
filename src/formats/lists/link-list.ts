import type { FileSpec } from '../../model/download';
import { looksLikeHash } from '../checksums/checksum-text';
import { withEntryOptions } from './entry-options';
import { isFeed, readFeed } from './feed-list';
import { fileNameOf } from '../files/file-name';
import { HTML_MARK, readHtmlList } from './html-list';
import { JSON_MARK, readJsonList } from './json-list';
import { linksInLine } from './line-links';
import { readRow, rowsIn } from './tables/line-tables';
import { checkListSize, LinkSet, type LinkList } from './link-set';
import { entriesOf, type ListEntry } from './list-entries';
import { lookLikeMirrors, looksLikeFileName, type Roles } from './tables/manifest-columns';
import { METALINK_MARK, readMetalink } from './metalink';
import { expandRanges } from './range-pattern';
import { isCommand, readCommands } from './shell-command';
import { headerOf } from './tables/table-row';
import { startsLikeLink, typedLink } from '../links/typed-link';

const SHEBANG = /^\s*#!/;
const SHELL_LINE = /^((set -|cd |mkdir |echo |export |@echo|tar |unzip )|(fi|done)$|\w+=\S|.*<<-?['"]?\w+)/;
const ASSIGNMENT = /^(?:export +)?(\w+)=(?:"([^"$`]*)"|'([^']*)'|([^\s"'$`;]*))$/;

/**
 * Reads pasted or imported text of any supported kind. Throws a `ProblemError` only when none of it can be used.
 * `roles` answers the `question` of an earlier reading.
 */
export function parseLinkList(pasted: string, roles?: Roles): LinkList {
  checkListSize(pasted.length);
  // Markdown's fences, and comments in JavaScript's manner.
  const text = pasted.replace(/^\ufeff?(```\w*|\/\/ (?!.*:\/\/).*)$/gm, '');
  const found = new LinkSet(roles);
  if (JSON_MARK.test(text)) readJsonList(text, found);
  else if (METALINK_MARK.test(text)) readMetalink(text, found);
  else if (isFeed(text)) readFeed(text, found);
  else if (isHtml(text)) readHtmlList(text, found);
  else readLines(text, found);
  return found.toList();
}

/** A script, a command or a table's cell may quote markup. */
function isHtml(text: string): boolean {
  if (!HTML_MARK.test(text) || SHEBANG.test(text) || /^[ \t]*(curl|wget|data:)/im.test(text)) return false;
  return !headerOf(/^[^<\r\n]{1,1000}$/m.exec(text.slice(0, text.indexOf('<')))?.[0] ?? '');
}

function readLines(text: string, found: LinkSet): void {
  const entries = entriesOf(text);
  const isScript =
    SHEBANG.test(text) ||
    (entries.some(({ head }) => isCommand(head)) && entries.some(({ head }) => SHELL_LINE.test(head)));
  const rows = rowsIn(entries, isScript, found);
  const isListed = (entry: ListEntry): boolean =>
    rows.has(entry) || (startsLikeLink(entry.head) && !/\s/.test(entry.head));
  // The commands of a script that carries a list are there to fetch that list.
  const carriesList = isScript && entries.some(isListed);
  const variables = new Map<string, string>();
  for (const entry of entries) {
    const { head } = entry;
    const row = rows.get(entry);
    if (row === 'header') continue;
    const read = (): void => {
      if (isCommand(head) && !(carriesList && head.includes('$')))
        for (const file of readCommands(head, variables, found)) found.add(file);
      else if (!isScript || isListed(entry)) addEntry(entry, found);
      else passOver(head, variables, found);
    };
    if (row) readRow(entry, row, found);
    else found.attempt(read, () => entry.text);
  }
}

function passOver(line: string, variables: Map<string, string>, found: LinkSet): void {
  const [, name, ...values] = ASSIGNMENT.exec(line) ?? [];
  if (name) variables.set(name, values.join(''));
  // Its value is known only to a shell that runs the script.
  else variables.delete(/^(?:export +|for +)?(\w+)(?:=| in )/.exec(line)?.[1] ?? '');
  found.count('Other lines of the script, passed over');
}

function addEntry({ head, options }: ListEntry, found: LinkSet): void {
  const typed = linksInLine(head);
  const links = (typed.length > 0 ? typed : [head]).map(typedLink);
  // aria2 puts tabs between mirrors, but so does a spreadsheet between different files.
  const areMirrors =
    links.length > 1 && head.includes('\t') && (options.length > 0 || lookLikeMirrors(links));
  if (areMirrors && options.length === 0)
    found.note('Links separated by tabs were taken as mirrors of one file', fileNameOf(links[0] ?? ''));
  for (const link of areMirrors ? links.slice(0, 1) : links) {
    const isOneFile = areMirrors || options.some(([name]) => name === 'out' || name === 'checksum');
    const urls = isOneFile ? [link] : expandRanges(link);
    if (urls[0] !== link)
      found.note('Read as a range (write %5B for a [ that is part of the name)', fileNameOf(link));
    for (const url of urls) {
      const file: FileSpec = areMirrors ? { url, mirrors: links.slice(1) } : { url };
      found.add(withEntryOptions(file, options, found));
    }
  }
  if (typed[0] !== head) noteLeftovers(head, typed, found);
}

function noteLeftovers(line: string, links: string[], found: LinkSet): void {
  const wordsOf = (text: string): string[] =>
    text.split(/[\s,;|"'()[\]<>]+/).map((word) => word.replace(/[.:]$/, ''));
  const ofLinks = new Set(links.flatMap(wordsOf));
  for (const word of wordsOf(line))
    if (!ofLinks.has(word) && !word.startsWith('#') && (looksLikeHash(word) || looksLikeFileName(word)))
      found.note('Beside a link, but not clearly its name or checksum, and so not used', word);
}

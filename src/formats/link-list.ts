import type { FileSpec } from '../model/download';
import { ProblemError } from '../model/problem';
import { applyAria2Options, aria2OptionOf, type Aria2Option } from './aria2-options';
import { CURL_START, readCurlCommands } from './curl-command';
import { fileNameOf } from './file-name';
import { HTML_MARK, readHtmlList } from './html-list';
import { linksInLine } from './line-links';
import { checkListSize, LinkSet, type LinkList } from './link-set';
import { METALINK_MARK, readMetalink } from './metalink';
import { expandRanges } from './range-pattern';
import { tableOf, type Table } from './table-row';
import { linesOf } from './text';
import { typedLink } from './typed-link';

export type { LinkList, Rejected } from './link-set';

/** A line with the lines that belong to it: a command's continuation, or aria2 options. */
interface Entry {
  head: string;
  options: Aria2Option[];
  text: string;
}

/** Reads pasted or imported text of any supported kind. Throws a `ProblemError` only when none of it can be used. */
export function parseLinkList(text: string): LinkList {
  checkListSize(text.length);
  const found = new LinkSet();
  if (METALINK_MARK.test(text)) readMetalink(text, found);
  else if (HTML_MARK.test(text) && !/^[ \t]*(curl|data:)/im.test(text)) readHtmlList(text, found);
  else readLines(text, found);
  return found.toList();
}

function readLines(text: string, found: LinkSet): void {
  let table: Table | undefined;
  for (const entry of entriesOf(text)) {
    try {
      if (CURL_START.test(entry.head)) {
        for (const file of readCurlCommands(entry.head, found)) found.add(file);
        continue;
      }
      const links = linksInLine(entry.head, table);
      const titles = links.length === 0 ? tableOf(entry.head) : undefined;
      if (titles) table = titles;
      else addEntry(entry, links.length > 0 ? links : [entry.head], found);
    } catch (error) {
      if (!(error instanceof ProblemError) || error.problem.kind === 'too-many-links') throw error;
      found.reject(entry.text, error.problem);
    }
  }
}

function entriesOf(text: string): Entry[] {
  const entries: Entry[] = [];
  let continues = false;
  for (const raw of linesOf(text)) {
    // Word processors and chat programs slip invisible marks into links.
    const line = raw.replace(/[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]/g, '').trim();
    if (/^(#(?!\d+\b.*:\/\/)|[\s,;"]*$)/.test(line)) continue;
    const last = entries.at(-1);
    const option = aria2OptionOf(line);
    const isContinued = continues;
    continues = /[\\^]$/.test(line) && (continues || CURL_START.test(line));
    if (last && isContinued) last.head += `\n${line}`;
    else if (last && option) last.options.push(option);
    else {
      entries.push({ head: line, options: [], text: line });
      continue;
    }
    last.text += `\n${raw}`;
  }
  return entries;
}

function addEntry({ head, options }: Entry, typed: string[], found: LinkSet): void {
  const links = typed.map(typedLink);
  const areMirrors =
    links.length > 1 && head.includes('\t') && (options.length > 0 || lookLikeMirrors(links));
  if (areMirrors && options.length === 0)
    found.note('Links parted by tabs were taken as mirrors of one file', fileNameOf(links[0] ?? ''));
  for (const link of areMirrors ? links.slice(0, 1) : links) {
    const isOneFile = areMirrors || options.some(([name]) => name === 'out' || name === 'checksum');
    const urls = isOneFile ? [link] : expandRanges(link);
    if (urls[0] !== link)
      found.note('Read as a range (write %5B for a [ that is part of the name)', fileNameOf(link));
    for (const url of urls) {
      const file: FileSpec = areMirrors ? { url, mirrors: links.slice(1) } : { url };
      applyAria2Options(file, options, found);
      found.add(file);
    }
  }
}

/** aria2 puts tabs between mirrors, but so does a spreadsheet between different files. */
function lookLikeMirrors(links: string[]): boolean {
  const urls = links.map((link) => new URL(link));
  const names = new Set(urls.map(({ href, search }) => fileNameOf(href) + search));
  return names.size === 1 && new Set(urls.map(({ host }) => host)).size === urls.length;
}

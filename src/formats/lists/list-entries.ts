import { looksLikeHash } from '../checksums/checksum-text';
import { aria2OptionOf, idmOptionOf, type EntryOption } from './entry-options';
import { isCommand } from './shell-command';
import { isCommentedHeader } from './tables/table-row';
import { linesOf } from '../text';
import { startsLikeLink } from '../links/typed-link';

/** A line with the lines that belong to it: a command's or a quoted cell's continuation, or options. */
export interface ListEntry {
  head: string;
  options: EntryOption[];
  text: string;
}

const MAX_CELL_LINES = 100;
const OPEN_CELL = /(^|[,;\t|])"[^"]*(""[^"]*)*$/;
const CELL_END = /^[^"]*(""[^"]*)*"([,;\t|]|$)/;

export function entriesOf(text: string): ListEntry[] {
  const entries: ListEntry[] = [];
  const lines = linesOf(text);
  let inIdmBlock = false;
  let hashesComeFirst = false;
  for (let index = 0; index < lines.length; index++) {
    const start = index;
    const line = cleaned(lines[index]);
    if (line === '<' || line === '>') inIdmBlock = line === '<';
    if (/^(#(?!\d+\b.*:\/\/)|[-\s,;"|:<>]*$)/.test(line) && !isCommentedHeader(line)) continue;
    if (isCommand(line) || /^(curl|wget) [\\^]$/.test(line))
      while (/[\\^]$/.test(cleaned(lines[index])) && index + 1 < lines.length) index++;
    else index = lastLineOfRow(lines, index);
    const whole = lines.slice(start, index + 1);

    const last = entries.at(-1);
    // A checksum on a line of its own is that of the link above, unless the list puts them before their links.
    const isHash = looksLikeHash(line);
    const isOwnHash: boolean =
      isHash && !hashesComeFirst && startsLikeLink(last?.head ?? '') && !/\s/.test(last?.head ?? '');
    hashesComeFirst ||= isHash && !isOwnHash;
    const option: EntryOption | undefined = isOwnHash
      ? ['checksum', line]
      : inIdmBlock
        ? idmOptionOf(line)
        : aria2OptionOf(line);
    if (last?.head.includes('/') && option && index === start && !isCommand(last.head)) {
      last.options.push(option);
      last.text += `\n${whole.join('\n')}`;
    } else {
      const head = whole.map(cleaned).join('\n');
      // A tab at the edge stands for an empty cell.
      entries.push({ head, options: [], text: line.includes('\t') ? whole.join('\n') : head });
    }
  }
  return entries;
}

/** Word processors and chat programs slip invisible marks into links. */
export function cleaned(line = ''): string {
  return line.replace(/[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]/g, '').trim();
}

/** A quoted cell may hold line breaks. A quote that no later line closes is only a quote. */
function lastLineOfRow(lines: string[], start: number): number {
  const hasOddQuotes = (line = ''): boolean => line.split('"').length % 2 === 0;
  if (!hasOddQuotes(lines[start]) || !OPEN_CELL.test(lines[start] ?? '')) return start;
  const length = lines.slice(start + 1, start + MAX_CELL_LINES).findIndex(hasOddQuotes) + 1;
  return CELL_END.test(lines[start + length] ?? '') ? start + length : start;
}

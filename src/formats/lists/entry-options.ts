import type { FileSpec } from '../../model/download';
import { givenChecksum } from '../checksums/checksum-text';
import { placeOf } from '../files/file-place';
import type { LinkSet } from './link-set';
import { addHeader } from '../http/request-header';

/** A line that says more of the link above it, under aria2's name for that. */
export type EntryOption = [name: string, value: string];

export function aria2OptionOf(line: string): EntryOption | undefined {
  const [, name, value = ''] = /^([a-z][a-z\d-]*)\s*=\s*(.*)$/i.exec(line) ?? [];
  // `url=https://…` is a labelled link, and `year=2020/a.csv,https://…` a table's row.
  const isLabel = value.includes('://') && !/referer|proxy|header|agent/i.test(name ?? '');
  return name && !isLabel ? [name.toLowerCase(), value] : undefined;
}

/** A `name: value` line between the `<` and `>` of Internet Download Manager's export. */
export function idmOptionOf(line: string): EntryOption | undefined {
  const [, label, value = ''] = /^([\w-]+):(?!\/\/)\s*(.*)$/.exec(line) ?? [];
  const name = label?.toLowerCase();
  return name ? [name === 'filename' ? 'out' : name, value] : undefined;
}

export function withEntryOptions(link: FileSpec, options: EntryOption[], found: LinkSet): FileSpec {
  const file = { ...link };
  let folder = '';
  let out = '';
  for (const [name, value] of options) {
    if (name === 'dir') folder = value;
    else if (name === 'out') out = value;
    else if (name === 'header') addHeader(file, value);
    else if (/^(referer|user-agent|cookie|authorization)$/.test(name)) addHeader(file, `${name}: ${value}`);
    else if (/^(checksum|md5|sha-?\d+)$/.test(name))
      file.checksum = givenChecksum(value, name === 'checksum' ? undefined : name);
    else found.note('These aria2 options were ignored', name);
  }
  return { ...file, ...placeOf(folder, out) };
}

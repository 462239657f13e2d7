import type { Digest } from '../model/checksum';
import type { FileSpec } from '../model/download';
import { parseChecksum } from './checksum-text';
import { fileNameOf } from './file-name';
import { unusable, type LinkSet } from './link-set';
import { addHeader } from './request-header';

export type Aria2Option = [name: string, value: string];

export function aria2OptionOf(line: string): Aria2Option | undefined {
  const [, name, value = ''] = /^([a-z][a-z\d-]*)\s*=\s*(.*)$/i.exec(line) ?? [];
  // `url=https://…` is a labelled link, not an option.
  const isLabel = /^https?:/i.test(value) && !/referer|proxy/i.test(name ?? '');
  return name && !isLabel ? [name.toLowerCase(), value] : undefined;
}

/** Applies the option lines that follow a link in an aria2 input file. */
export function applyAria2Options(file: FileSpec, options: Aria2Option[], found: LinkSet): void {
  let folder = '';
  let out = '';
  for (const [name, value] of options) {
    if (name === 'dir') folder = value;
    else if (name === 'out') out = value;
    else if (name === 'header') addHeader(file, value);
    else if (name === 'referer' || name === 'user-agent') addHeader(file, `${name}: ${value}`);
    else if (name === 'checksum') file.checksum = { ...digestIn(value), from: 'user' };
    else found.note('These aria2 options were ignored', name);
  }
  if (out) file.name = segmentsOf(out).at(-1);
  const path = [...segmentsOf(folder), ...segmentsOf(out || (folder && fileNameOf(file.url)))];
  if (path.length > 1) file.path = path.join('/');
}

function digestIn(value: string): Digest {
  const digest = parseChecksum(value);
  if (digest) return digest;
  throw unusable('Its checksum= is not a whole SHA-512, SHA-256, SHA-1 or MD5 value. Correct or remove it.');
}

/** Every path is taken as lying inside the folder that the user chooses. */
function segmentsOf(path: string): string[] {
  return path.split(/[/\\]/).filter((segment) => !/^(\.{0,2}|~|[a-z]:)$/i.test(segment));
}

import { DomUtils } from 'htmlparser2';
import { strongest, type PieceHashes } from '../../model/checksum';
import type { FileSpec } from '../../model/download';
import { digestOf } from '../checksums/checksum-text';
import type { LinkSet } from './link-set';
import { parseXml } from '../web/markup';
import { unusable } from '../unusable';
import { parseUrl } from '../links/url';

type Element = ReturnType<typeof DomUtils.findAll>[number];

export const METALINK_MARK = /<(?:\w+:)?metalink[\s>]/i;

/** Metalink 3 and 4. */
export function readMetalink(xml: string, found: LinkSet): void {
  if (!/<\/(?:\w+:)?metalink\s*>/i.test(xml))
    throw unusable('This Metalink is cut short. Download it again, then import it.');
  if (/<!ENTITY/.test(xml))
    throw unusable('This Metalink declares XML entities, which are not expanded. Write their values out.');
  const { children } = parseXml(xml);
  for (const file of DomUtils.findAll((element) => nameOf(element) === 'file', children))
    readFile(file, found);
}

function readFile(element: Element, found: LinkSet): void {
  const path = element.attribs.name?.trim() ?? '';
  const leaveOut = (what: string): void => found.note('Left out of the Metalink', `${what} of ${path}`);
  const [url, ...mirrors] = linksOf(element, leaveOut);
  if (!url)
    return found.reject(path, unusable(`The Metalink has no http, https or ftp link for ${path}.`).problem);

  const file: FileSpec = { url, suppliedBy: '' };
  if (mirrors.length > 0) file.mirrors = mirrors;
  if (path) file.name = path.split('/').at(-1);
  if (path.includes('/')) file.path = path;
  const size = partsOf(element, 'size').map(textOf)[0];
  if (size && /^\d{1,15}$/.test(size)) file.size = Number(size);
  else if (size !== undefined) leaveOut('the malformed size');

  const digests = partsOf(element, 'hash').flatMap((hash) => {
    const digest = digestOf(textOf(hash), hash.attribs.type);
    if (!digest) leaveOut(`the unusable ${hash.attribs.type ?? ''} hash`);
    return digest ?? [];
  });
  const digest = strongest(digests);
  if (digest) file.checksum = { ...digest, from: 'metalink' };

  const pieceSets = partsOf(element, 'pieces').flatMap((set) => {
    const pieces = piecesOf(set, file.size);
    if (!pieces) leaveOut(`the unusable ${set.attribs.type ?? ''} piece hashes`);
    return pieces ?? [];
  });
  if (pieceSets.length > 0) file.pieces = strongest(pieceSets);
  found.attempt(
    () => found.add(file),
    () => path,
  );
}

/** Best first: version 4 counts `priority` up from 1, version 3 `preference` down from 100. */
function linksOf(file: Element, leaveOut: (what: string) => void): string[] {
  const rank = ({ attribs }: Element): number =>
    Number(attribs.priority) || 1e6 - (Number(attribs.preference) || 0);
  if (partsOf(file, 'metaurl').length > 0) leaveOut('the torrent');
  const links = partsOf(file, 'url')
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((element) => {
      const url = parseUrl(textOf(element));
      if (element.attribs.type === 'bittorrent') leaveOut('the torrent');
      else if (!url) leaveOut('a malformed link');
      else if (/^(https?|ftp):$/.test(url.protocol)) return url.href;
      else leaveOut(`the ${url.protocol.slice(0, -1)} links`);
      return [];
    });
  return [...new Set(links)];
}

function piecesOf(set: Element, size: number | undefined): PieceHashes | undefined {
  const length = Number(set.attribs.length);
  const digests = partsOf(set, 'hash')
    .toSorted((a, b) => Number(a.attribs.piece ?? 0) - Number(b.attribs.piece ?? 0))
    .map((hash) => digestOf(textOf(hash), set.attribs.type ?? ''));
  const hashes = digests.flatMap((digest) => digest?.hex ?? []);
  const covers = size === undefined || hashes.length === Math.ceil(size / length);
  const isWhole = Number.isInteger(length) && length > 0 && covers && hashes.length === digests.length;
  return digests[0] && isWhole ? { algorithm: digests[0].algorithm, length, hashes } : undefined;
}

/** Children of that name, also within version 3's wrappers; not deeper, where older versions of the file are listed. */
function partsOf(parent: Element, name: string): Element[] {
  return parent.children.flatMap((child) => {
    if (!('attribs' in child)) return [];
    if (nameOf(child) === name) return child;
    return ['verification', 'resources'].includes(nameOf(child)) ? partsOf(child, name) : [];
  });
}

function nameOf(element: Element): string {
  return element.name.replace(/^.*:/, '').toLowerCase();
}

function textOf(element: Element): string {
  return DomUtils.textContent(element).trim();
}

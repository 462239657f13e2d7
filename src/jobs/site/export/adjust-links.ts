import { kindOfFile, linksOf, textOf, type PageLink } from '../../../formats/web/page-links';
import { encodingOf } from '../../../formats/web/page-text';
import { percentDecoded } from '../../../formats/links/percent';
import type { Bytes } from '../../../lib/bytes';
import { keyOf } from '../../../model/link';
import type { ByteEdit } from './byte-edits';
import { relativeLink } from './local-paths';

export interface LocalPage {
  url: string;
  path: string;
  type?: string;
  charset?: string;
}

/** Where addresses lead in an export, if they were taken. */
export interface LocalSite {
  pathOf(url: string): string | undefined;
  /** The folder of the files whose addresses begin with `prefix`, with its closing slash. */
  folderOf(prefix: string): string | undefined;
}

/** What these lead to is settled only when a script runs. */
const UNSURE: PageLink['role'][] = ['guess', 'name'];

/** The edits that make a page, stylesheet or script work from a disk. */
export function linkEdits(bytes: Bytes, page: LocalPage, site: LocalSite): ByteEdit[] {
  const kind = kindOfFile(page);
  if (!kind) return [];
  const text = textOf(bytes, kind, page.charset);
  const edits = new Map<number, ByteEdit>();
  const replace = (start: number, end: number, ascii: string): void =>
    void edits.set(start, [start * text.unit, (end - start) * text.unit, text.encode(ascii)]);
  const localLinks = new Map<string, string | undefined>();

  for (const link of linksOf(text, kind, page.url)) {
    if (UNSURE.includes(link.role)) continue;
    if (link.role === 'base') {
      replace(link.start, link.end, relativeLink(page.path, page.path));
      continue;
    }
    if (link.role === 'prefix') {
      const folder = site.folderOf(link.url);
      const target = folder
        ? relativeLink(page.path, folder).replace(/^(?!\.\.\/)/, './')
        : absoluteLink(link);
      if (target !== link.written) replace(link.start, link.end, target);
      continue;
    }
    if (!localLinks.has(link.url)) {
      const path = site.pathOf(keyOf(link.url));
      localLinks.set(link.url, path && relativeLink(page.path, path));
    }
    const local = localLinks.get(link.url);
    // Without a leading dot, an import is a name to look up in the import map.
    if (local && !sameLink(link.written, local))
      replace(link.start, link.end, link.inScript && !local.startsWith('../') ? `./${local}` : local);
    if (local) for (const { start, end } of link.guards ?? []) replace(start, end, '');
    else if (!/^(https?|ftp):\/\//i.test(link.written)) replace(link.start, link.end, absoluteLink(link));
  }

  // A disk sends no Content-Type. Browsers recognise UTF-8 there, but guess at anything else.
  if (
    (kind === 'html' || kind === 'css') &&
    page.type !== 'application/xhtml+xml' &&
    text.encoding !== encodingOf(bytes, kind) &&
    /[^\0-\x7f]/.test(text.markup)
  ) {
    const at =
      kind === 'html' ? (/^\s*(<\?xml[^>]*>\s*)?<!doctype[^>]*>/i.exec(text.markup)?.[0].length ?? 0) : 0;
    replace(at, at, kind === 'html' ? `<meta charset="${text.encoding}">` : `@charset "${text.encoding}";`);
  }
  return [...edits.values()].sort(([a], [b]) => a - b);
}

function sameLink(written: string, local: string): boolean {
  return !/[?:]|%2f/i.test(written) && percentDecoded(written.replace(/^\.\//, '')) === percentDecoded(local);
}

function absoluteLink({ url, inCss, inScript, inAttribute }: PageLink): string {
  if (inScript) return url.replace(/['"`\\]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  const escaped = inCss ? url.replace(/['"()\\]/g, '\\$&') : url;
  return inAttribute
    ? escaped.replace(/[&'"]/g, (mark) => ({ '&': '&amp;', "'": '&#39;' })[mark] ?? '&quot;')
    : escaped;
}

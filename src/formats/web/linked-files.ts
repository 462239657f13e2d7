/** Which of a page's links are files, and which of those its visitor most likely came for. */
import { hostOf, keyOf } from '../../model/link';
import type { Collection, ListedFile } from '../../model/jobs/listing';
import { fileNameOf, safeName, splitExtension } from '../files/file-name';
import { CHECKSUMS, knownKindOf, PAGE_PARTS } from '../files/file-kinds';
import { extensionOf, hasFileName } from '../files/file-types';
import { sourceOf } from '../links/source';
import { parseUrl } from '../links/url';
import { isTelling } from './video-names';

export interface FoundLink {
  url: string;
  /** The words that the page shows for it. */
  text?: string;
  /** Its `download` attribute, which may be empty. */
  download?: string;
  /** The page shows or plays it. */
  embedded?: boolean;
  headers?: Record<string, string>;
  /** It is a video, and this is what its page calls it. */
  video?: { name: string; isPlaylist: boolean; height?: number };
}

/** The likeliest first. */
const HEADINGS = {
  archives: 'Archives and disk images',
  data: 'Programs, models and data',
  video: 'Video',
  audio: 'Audio',
  documents: 'Documents',
  downloads: 'Download links',
  others: 'Other files',
  images: 'Images',
  checksums: 'Checksums and signatures',
};
type Kind = keyof typeof HEADINGS;

/** Scripts that hand out a file, and share links. */
const HANDS_OUT =
  /\/(download|dl|get|getfile|attachment|uc)(\.\w+)?(\?.|\/[^?])|\/download$|\/file\/d\/|\/s\/\w+$|[?&](dl|download|attachment)=/i;
const MAX_LABEL = 100;

/** Its files are in the order of their headings, and under each in the page's own order. */
export function filesAmong(page: { url: string; title?: string }, links: readonly FoundLink[]): Collection {
  const byKind = new Map(Object.keys(HEADINGS).map((kind) => [kind, [] as ListedFile[]]));
  const seen = new Set([keyOf(page.url)]);
  const videos = new Map(links.flatMap(({ url, video }) => (video ? [[url, video]] : [])));
  // What is both shown and linked counts as linked.
  for (const link of links.toSorted((a, b) => Number(a.embedded ?? 0) - Number(b.embedded ?? 0))) {
    if (!/^(https?|ftp):$/.test(parseUrl(link.url)?.protocol ?? '') || seen.has(keyOf(link.url))) continue;
    const video = videos.get(keyOf(link.url));
    const own = nameOf(link);
    // A file that has a name of its own keeps it.
    const keepsOwn =
      !video || link.download || (!video.isPlaylist && isTelling(splitExtension(own ?? '')[0]));
    const name = keepsOwn ? own : video.name;
    const kind = kindOf(link, name);
    if (!kind) continue;
    const { url, headers } = sourceOf(link.url, link.headers);
    seen.add(url);
    const label = link.text?.replace(/\s+/g, ' ').slice(0, MAX_LABEL).trim();
    const path = name ?? safeName(label || fileNameOf(url));
    const unlikely = link.embedded && (kind === 'images' || kind === 'others');
    byKind.get(kind)?.push({
      url,
      ...((link.download || !keepsOwn) && path.includes('.') && { name }),
      headers,
      suppliedBy: page.url,
      page: { url: keyOf(page.url), title: page.title, ...(video?.height && { height: video.height }) },
      path,
      ...(name && label && label !== name && { label }),
      heading: HEADINGS[kind],
      unlikely,
    });
  }
  const files = [...byKind.values()].flat();
  return {
    id: keyOf(page.url),
    name: page.title || hostOf(page.url),
    loose: true,
    files: files.every(({ unlikely }) => unlikely)
      ? files.map((file) => ({ ...file, unlikely: false }))
      : files,
  };
}

/** A file's name, where the link or its words show one. */
function nameOf({ url, text = '', download }: FoundLink): string | undefined {
  if (download) return safeName(download);
  const { pathname, searchParams } = new URL(url);
  const own = fileNameOf(url.replace(/\/download(\?.*)?$/, ''));
  // `v1.2` and `2401.00001` are pages, but `.001` is a part of an archive.
  const isFileName = (hasFileName(own) && /\.(\d*[a-z]\w*|\d{3})$/i.test(own)) || CHECKSUMS.test(own);
  if (isFileName && !pathname.endsWith('/')) return own;
  const named = [...searchParams.values(), text.trim()].find(
    (words) => knownKindOf(words) && !words.includes('://'),
  );
  return named && safeName(named.split('/').at(-1) ?? '');
}

function kindOf(
  { url, text = '', download, embedded }: FoundLink,
  name: string | undefined,
): Kind | undefined {
  if (name) return knownKindOf(name) ?? (PAGE_PARTS.test(extensionOf(name)) ? undefined : 'others');
  const { pathname, search } = new URL(url);
  const saysSo = /\bdownload\b/i.test(text) && !/(\.html?|\/)$/i.test(pathname + search);
  return !embedded && (download !== undefined || saysSo || HANDS_OUT.test(pathname + search))
    ? 'downloads'
    : undefined;
}

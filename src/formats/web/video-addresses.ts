// What an address shows of a video: its form, its quality, and which others are the same video.
import type { VideoSource } from '../../model/jobs/found-video';
import { keyOf, unsignedOf } from '../../model/link';
import { extensionOf, typeOfName } from '../files/file-types';
import { parseUrl } from '../links/url';

const PLAYLIST = /\.(m3u8|mpd)$|\.isml?\/manifest\(format=/i;
const PLAYLIST_TYPE = /mpegurl|dash\+xml/i;
const HEIGHTS = '360|480|720|1080|1440|2160';
const WORDS: Record<string, number> = {
  uhd: 2160,
  '4k': 2160,
  fhd: 1080,
  hd: 720,
  hq: 720,
  high: 720,
  sd: 480,
  medium: 480,
  lq: 240,
  low: 240,
};
/** A bare number is more often a lecture's than a height, so an address must mark it. */
const QUALITY = new RegExp(
  `(?<![a-z\\d])(?:\\d{3,4}x(\\d{3,4})|(\\d{2,4})p(?:\\d\\d)?|(?<=[_-]|(?:res|quality|height)=)(${HEIGHTS})(?=\\.\\w+(?:$|\\?)|$|&)|(${Object.keys(WORDS).join('|')})(?=[./&]|$))(?![a-z\\d])`,
  'gi',
);
/** What packagers call a playlist or its folder, whatever the video is. */
const PACKAGING = /\/(master|index|playlist|manifest|main|video|hls|dash|mp4|webm)(?=\/|$)/gi;

/** Undefined for what is no video. `type` is its media type, and without one its name must show it. */
export function videoAt(link: string, base: string, type = '', label = ''): VideoSource | undefined {
  const url = link.trim() ? parseUrl(link.trim(), base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  const path = url.pathname.replace(/;[^/]*$/, '');
  const isPlaylist = PLAYLIST.test(path) || PLAYLIST_TYPE.test(type);
  const kind = typeOfName(path);
  if (!isPlaylist && (kind ? kind !== 'video' : !/^video\//i.test(type))) return undefined;
  const extension = isPlaylist ? 'mp4' : kind ? extensionOf(path) : /webm/i.test(type) ? 'webm' : 'mp4';
  const height =
    Number(/^\s*(\d{2,4})\s*$/.exec(label)?.[1]) || heightIn(label) || heightIn(path + url.search);
  return { url: keyOf(url.href), extension, isPlaylist, ...(height && { height }) };
}

function heightIn(text: string): number | undefined {
  const [, ...parts] = [...text.matchAll(QUALITY)].at(-1) ?? [];
  const found = parts.find(Boolean);
  return found ? (WORDS[found.toLowerCase()] ?? Number(found)) : undefined;
}

/** Addresses that agree in this differ only in their quality, format or signature. */
export function identityOf({ url }: Pick<VideoSource, 'url'>): string {
  const { host, pathname, search } = new URL(unsignedOf(url));
  const path = pathname
    .replace(QUALITY, '')
    .replace(/\.\w+$/, '')
    .replace(/[_.-]+(?=\/|$)/g, '');
  return (
    host + path.replace(PACKAGING, '').replace(/\/+/g, '/').replace(/\/$/, '') + search.replace(QUALITY, '')
  );
}

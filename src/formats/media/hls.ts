// HLS playlists (RFC 8216). A player's parser skips what it cannot use; this one refuses it, or the video would have a gap.
import { ProblemError } from '../../model/problem';
import { opensAsHls } from '../files/body-kind';
import type { Range } from '../../lib/range';
import { VIDEO_LIMITS, type Resource, type Segment, type VideoRefusal } from '../../model/jobs/playlist';

/** By upper-case name, without quotes. */
export type Attributes = Partial<Record<string, string>>;

export interface MasterPlaylist {
  variants: (Attributes & { URI: string })[];
  renditions: Attributes[];
  variables: ReadonlyMap<string, string>;
}

export interface MediaPlaylist {
  segments: Segment[];
  /** It says that it never changes, but lacks the tag that marks its end. */
  isUnended?: boolean;
}

export type Playlist = MasterPlaylist | MediaPlaylist;

interface Line {
  /** Empty for a link. */
  tag: string;
  value: string;
}

const LONGEST_LINE = 16_384;

export function refusal(reason: VideoRefusal, detail?: string): ProblemError {
  return new ProblemError({ kind: 'video-refused', reason, detail });
}

/** `url` is where the text came from, after redirects. `imported` are the master playlist's variables. */
export function parsePlaylist(text: string, url: string, imported?: ReadonlyMap<string, string>): Playlist {
  if (!opensAsHls(text)) throw refusal('malformed', 'it does not begin with #EXTM3U');
  const variables = new Map<string, string>();
  const lines = linesOf(text, url, variables, imported);
  const resolve = (link?: string): string => linkIn(url, link);
  return text.includes('#EXT-X-STREAM-INF:')
    ? { ...masterOf(lines, resolve), variables }
    : mediaOf(lines, resolve);
}

/** The address that the playlist at `url` means by `link`. */
export function linkIn(url: string, link = ''): string {
  const address = link && URL.canParse(link, url) ? new URL(link, url) : undefined;
  if (address && ['http:', 'https:', 'data:', new URL(url).protocol].includes(address.protocol))
    return address.href;
  throw refusal('malformed', 'it names something that is not a web link');
}

function* linesOf(
  text: string,
  url: string,
  variables: Map<string, string>,
  imported?: ReadonlyMap<string, string>,
): Generator<Line> {
  let expanded = 0;
  for (const [raw] of text.matchAll(/[^\r\n]+/g)) {
    if (raw.length > LONGEST_LINE) throw refusal('malformed', 'a line is too long');
    const line = raw.trim().replace(/\{\$([\w-]+)\}/g, (whole, name: string) => {
      const value = variables.get(name) ?? whole;
      if ((expanded += value.length) > VIDEO_LIMITS.playlistMiB * 2 ** 20) throw refusal('too-long');
      return value;
    });
    const [, tag = '', value = line] = /^(#[^:]*):?(.*)/s.exec(line) ?? [];
    if (tag === '#EXT-X-DEFINE') {
      const { NAME, VALUE, IMPORT, QUERYPARAM } = attributesOf(value);
      const found = IMPORT ? imported?.get(IMPORT) : QUERYPARAM && new URL(url).searchParams.get(QUERYPARAM);
      variables.set(NAME ?? IMPORT ?? QUERYPARAM ?? '', VALUE ?? found ?? '');
    } else if (line) yield { tag, value };
  }
}

function attributesOf(text: string): Attributes {
  const pairs = text.matchAll(/(?:^|,)\s*([\w-]+)=(?:"([^"]*)"|([^,]*))/g);
  return Object.fromEntries(
    Array.from(pairs, ([, name = '', quoted, plain]) => [name.toUpperCase(), quoted ?? plain?.trim()]),
  );
}

type Resolve = (link?: string) => string;

function masterOf(lines: Iterable<Line>, resolve: Resolve): Omit<MasterPlaylist, 'variables'> {
  const variants: MasterPlaylist['variants'] = [];
  const renditions: Attributes[] = [];
  let variant: Attributes | undefined;
  for (const { tag, value } of lines) {
    if (tag === '#EXT-X-STREAM-INF') variant = attributesOf(value);
    else if (tag === '#EXT-X-MEDIA') {
      const rendition = attributesOf(value);
      renditions.push({ ...rendition, URI: rendition.URI && resolve(rendition.URI) });
    } else if (!tag && variant) {
      variants.push({ ...variant, URI: resolve(value) });
      variant = undefined;
    }
    if (variants.length + renditions.length > VIDEO_LIMITS.options) throw refusal('too-long');
  }
  if (variants.length === 0) throw refusal('malformed', 'it lists no video');
  return { variants, renditions };
}

function mediaOf(lines: Iterable<Line>, resolve: Resolve): MediaPlaylist {
  const segments: Segment[] = [];
  let next: Partial<Segment> = {};
  /** By KEYFORMAT. Each is another way to the same key. */
  const keys = new Map<string, Attributes>();
  let init: Resource | undefined;
  let sequence = 0n;
  let isOnDemand = false;
  let hasEnded = false;
  let target: number | undefined;
  let isGap = false;
  let rangeEnd: number | undefined;
  const keyNow = (): Resource['key'] => {
    const [other] = keys.values();
    const key = other && keyOf(keys.get('identity') ?? other, resolve);
    return key && { url: key.url, iv: (key.iv ?? sequence.toString(16)).padStart(32, '0') };
  };

  for (const { tag, value } of lines) {
    if (tag === '#EXTINF') {
      const seconds = parseFloat(value);
      if (seconds === Infinity) throw refusal('malformed', 'a segment has no duration');
      if (seconds >= 0) next = { ...next, seconds, rounded: !/^\s*\d*\./.test(value) };
    } else if (tag === '#EXT-X-BYTERANGE') next.range = rangeOf(value, rangeEnd);
    else if (tag === '#EXT-X-DISCONTINUITY') next.discontinuity = true;
    else if (tag === '#EXT-X-KEY') {
      const key = attributesOf(value);
      if (key.METHOD?.toUpperCase() === 'NONE') keys.clear();
      else keys.set(key.KEYFORMAT ?? 'identity', key);
    } else if (tag === '#EXT-X-MAP') {
      const { URI, BYTERANGE } = attributesOf(value);
      init = { url: resolve(URI), range: BYTERANGE ? rangeOf(BYTERANGE) : undefined, key: keyNow() };
    } else if (tag === '#EXT-X-MEDIA-SEQUENCE' && /^\s*\d{1,20}$/.test(value)) sequence = BigInt(value);
    else if (tag === '#EXT-X-PLAYLIST-TYPE') isOnDemand = /vod/i.test(value);
    else if (tag === '#EXT-X-TARGETDURATION') target = parseInt(value) > 0 ? parseInt(value) : target;
    else if (tag === '#EXT-X-ENDLIST') hasEnded = true;
    else if (tag === '#EXT-X-GAP') isGap = true;
    else if (!tag) {
      // As in players, the target stands in for a duration that is left out.
      const { seconds = hasEnded ? undefined : target, rounded = true } = next;
      const url = resolve(value);
      if (/\.m3u8$/i.test(new URL(url).pathname)) throw refusal('nested');
      if (seconds === undefined) throw refusal('malformed', 'a segment has no duration');
      if (!isGap) segments.push({ ...next, seconds, rounded, url, key: keyNow(), init });
      if (segments.length > VIDEO_LIMITS.segments) throw refusal('too-long');
      rangeEnd = next.range?.end;
      next = isGap ? { discontinuity: next.discontinuity, gapBefore: (next.gapBefore ?? 0) + seconds } : {};
      isGap = false;
      sequence++;
    }
  }
  if (segments.length === 0) keyNow();
  if (!hasEnded && !isOnDemand) throw refusal('live');
  if (next.seconds !== undefined) throw refusal('malformed', 'its last segment has no link');
  const last = segments.at(-1);
  if (!last) throw next.gapBefore ? refusal('gap') : refusal('malformed', 'it lists no segments');
  if (next.gapBefore) last.gapAfter = next.gapBefore;
  return hasEnded ? { segments } : { segments, isUnended: true };
}

function rangeOf(text: string, previousEnd = 0): Range {
  const [, length, offset] = /^\s*(\d{1,15})(?:@(\d{1,15}))?$/.exec(text) ?? [];
  if (!Number(length)) throw refusal('malformed', 'a byte range cannot be read');
  const start = Number(offset ?? previousEnd);
  return { start, end: start + Number(length) };
}

function keyOf(
  { METHOD = '', KEYFORMAT = 'identity', URI, IV }: Attributes,
  resolve: Resolve,
): { url: string; iv?: string } {
  if (KEYFORMAT !== 'identity' || URI?.startsWith('skd:')) throw refusal('drm');
  if (METHOD.toUpperCase() !== 'AES-128') throw refusal('sample-aes');
  if (IV && !/^0x[\da-f]{1,32}$/i.test(IV)) throw refusal('malformed', 'an IV cannot be read');
  return { url: resolve(URI), iv: IV?.slice(2) };
}

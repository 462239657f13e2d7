import type { Range } from '../../lib/range';

export type TrackKind = 'main' | 'audio' | 'subtitles';

/** One thing that a playlist offers. Its id says what it is and not where, so it outlasts the links. */
export interface VideoOption {
  id: string;
  label: string;
}

export interface Quality extends VideoOption {
  /** An estimate, from the bit rate that the playlist states. */
  bytes?: number;
  height?: number;
  isSound?: boolean;
  /** The likeliest first. */
  audio: VideoOption[];
  subtitles: VideoOption[];
}

/** By id. */
export interface VideoChoice {
  quality: string;
  audio?: string;
  subtitles: string[];
}

/** Bytes of a file. In a playlist `url` is a link; in the store it is the key of a download. */
export interface Resource {
  url: string;
  range?: Range;
  /** AES-128. The IV is in hex. */
  key?: { url: string; iv: string };
}

export interface Segment extends Resource {
  seconds: number;
  /** The playlist gave `seconds` as a whole number. */
  rounded?: boolean;
  /** Its timestamps start anew. */
  discontinuity?: boolean;
  /** The seconds before it, and after the last one, that the playlist marks as missing. */
  gapBefore?: number;
  gapAfter?: number;
  init?: Resource;
  /** In DASH: the number of its period, and the timestamp at which that begins. */
  period?: number;
  offset?: number;
}

/** Which segment a member of the group is. Keys and init segments are members without this. */
export interface SegmentPlace {
  track: number;
  index: number;
  segment: Segment;
}

export type VideoRefusal = 'live' | 'drm' | 'sample-aes' | 'gap' | 'nested' | 'too-long' | 'malformed';

export type SegmentFault = 'unreadable' | 'short' | 'misplaced' | 'too-large' | 'no-key' | 'drm';

export const VIDEO_LIMITS = { segments: 50_000, playlistMiB: 32, options: 500, segmentMiB: 256 };

const SUBTITLES_CHOSEN = 3;

export function bestChoiceIn({ id, audio, subtitles }: Quality): VideoChoice {
  return {
    quality: id,
    audio: audio[0]?.id,
    subtitles: subtitles.slice(0, SUBTITLES_CHOSEN).map((option) => option.id),
  };
}

/** Each track's segments, in order. Subtitles that the host does not have leave holes. */
export function tracksOf(members: readonly { place?: SegmentPlace }[]): Segment[][] {
  const tracks: Segment[][] = [];
  for (const { place } of members) if (place) (tracks[place.track] ??= [])[place.index] = place.segment;
  return tracks;
}

/** The files that a segment needs, its own last. */
export function filesNeededBy({ url, key, init }: Segment): string[] {
  return [init?.key?.url, init?.url, key?.url, url].filter((file) => file !== undefined);
}

export function followsOn({ discontinuity, gapBefore }: Segment): boolean {
  return !discontinuity && !gapBefore;
}

export function secondsOf(segments: readonly Segment[]): number {
  return segments.reduce((sum, { seconds }) => sum + seconds, 0);
}

/** The segment with each of its files named anew. */
export function withFiles(segment: Segment, rename: (url: string) => string): Segment {
  const renamed = <T extends Resource>(resource: T): T => ({
    ...resource,
    url: rename(resource.url),
    key: resource.key && { ...resource.key, url: rename(resource.key.url) },
  });
  return { ...renamed(segment), init: segment.init && renamed(segment.init) };
}

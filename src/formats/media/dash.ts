// DASH manifests (ISO/IEC 23009-1), as the same qualities, tracks and segments that HLS gives.
import {
  inheritAttributes,
  stringToMpdXml,
  toPlaylists,
  type Attributes,
  type Place,
  type Representation,
} from 'mpd-parser';
import { groupBy } from '../../lib/group-by';
import type { Range } from '../../lib/range';
import {
  VIDEO_LIMITS,
  type Quality,
  type Resource,
  type Segment,
  type TrackKind,
  type VideoChoice,
  type VideoOption,
} from '../../model/jobs/playlist';
import { ProblemError } from '../../model/problem';
import { isUnended } from '../web/markup';
import { linkIn, refusal } from './hls';
import { firstOfEach, isDolby, qualityOf } from './hls-offer';

export interface Manifest {
  url: string;
  /** Each period's representations, the best first. */
  periods: Representation[][];
}

/** With `index`, it is a whole file, and those bytes of it list its segments. */
export type DashSegment = Segment & {
  index?: Range;
  /** It is there only if its track is as long as the period, whose length is that of the longest. */
  isGuess?: boolean;
};

export interface DashTrack {
  kind: TrackKind;
  language?: string;
  segments: DashSegment[];
}

type Content = 'video' | 'audio' | 'text' | 'image';

/** `url` is where the text came from, after redirects. */
export function parseManifest(text: string, url: string): Manifest {
  const all = readable(() => {
    // The parser would close the elements of a manifest that is cut short, and list a part of the video.
    if (isUnended(text, 'xml')) throw refusal('malformed', 'its end is missing');
    const mpd = stringToMpdXml(text.trim());
    const named = (name: string): ReturnType<typeof stringToMpdXml>[] =>
      Array.from(mpd.getElementsByTagName(name));
    if (mpd.getAttribute('type') === 'dynamic') throw refusal('live');
    if (named('ContentProtection').length > 0) throw refusal('drm');
    if (named('Period').some((period) => period.getAttribute('xlink:href')))
      throw refusal('malformed', 'a part of it is in another manifest');
    // Pictures for fast forward are no quality of the video.
    for (const property of named('EssentialProperty'))
      if (property.getAttribute('schemeIdUri')?.endsWith('/trickmode'))
        property.parentNode.parentNode.removeChild(property.parentNode);
    return inheritAttributes(mpd, { manifestUri: url }).representationInfo;
  });
  const periods = [...groupBy(all, ({ attributes }) => attributes.periodStart)].map(
    ([start, own], index, others) => {
      const end = others[index + 1]?.[0] ?? own[0]?.attributes.sourceDuration ?? 0;
      if (start === null) throw refusal('malformed', 'a period has no start');
      for (const { attributes } of own) attributes.periodDuration ??= end - start;
      if (own.length > VIDEO_LIMITS.options) throw refusal('too-long');
      return bestFirst(own);
    },
  );
  if (!periods.some((period) => leadersIn(period)[0])) throw refusal('malformed', 'it lists no video');
  return { url, periods };
}

/** The best first, from the longest period, which is the film among its ads. */
export function qualitiesOfManifest({ periods }: Manifest): Quality[] {
  const seconds = periods.reduce((sum, period) => sum + secondsOf(period), 0);
  const longestFirst = periods.toSorted((a, b) => secondsOf(b) - secondsOf(a));
  const options = (content: Content): Map<string, Attributes> =>
    firstOfEach(
      longestFirst.flatMap((period) => ofContent(period, content)).map(({ attributes }) => attributes),
      optionIdOf,
    );
  const labelled = (content: Content): VideoOption[] =>
    [...options(content)].map(([id, { label, lang, role }]) => {
      const name = label ?? (role?.value === 'main' ? undefined : role?.value);
      return { id, label: name && lang ? `${name} (${lang})` : (name ?? lang ?? 'Unnamed') };
    });
  const [sound] = options('audio').values();
  const leaders = longestFirst.map(leadersIn).find(({ length }) => length > 0) ?? [];
  return [...firstOfEach(leaders, qualityIdOf)].map(([id, { attributes }]) => {
    const isSound = contentOf(attributes) === 'audio';
    const rate = (attributes.bandwidth ?? 0) + (isSound ? 0 : (sound?.bandwidth ?? 0));
    const quality = qualityOf({ height: attributes.height, isSound, rate, seconds });
    return { id, ...quality, audio: labelled('audio'), subtitles: labelled('text') };
  });
}

/** Undefined where the manifest no longer offers it. Each period gives what it has that is nearest to the choice. */
export function tracksOfManifest(manifest: Manifest, choice: VideoChoice): DashTrack[] | undefined {
  const { periods } = manifest;
  const chosen = periods.flatMap(leadersIn).find((one) => qualityIdOf(one) === choice.quality);
  const option = (period: Representation[], content: Content, id?: string): Representation[] =>
    ofContent(period, content).filter(({ attributes }) => optionIdOf(attributes) === id);
  const sounds = (period: Representation[]): Representation[] => [
    ...option(period, 'audio', choice.audio),
    ...ofContent(period, 'audio'),
  ];
  const [sound] = option(periods.flat(), 'audio', choice.audio);
  if (!chosen || (choice.audio !== undefined && !sound)) return undefined;
  const nearest = (among: Representation[]): Representation | undefined => {
    const distance = ({ attributes: { height = 0, bandwidth = 0 } }: Representation): number =>
      1e9 * Math.abs(height - (chosen.attributes.height ?? 0)) +
      Math.abs(bandwidth - (chosen.attributes.bandwidth ?? 0));
    const same = among.find((one) => qualityIdOf(one) === choice.quality);
    return same ?? among.toSorted((a, b) => distance(a) - distance(b))[0];
  };
  const track = (
    kind: TrackKind,
    pick: (period: Representation[]) => Representation | undefined,
    language?: string,
  ): DashTrack => {
    const segments: DashSegment[] = [];
    for (const [period, own] of periods.map(pick).entries()) {
      const listed = own ? readable(() => segmentsOf(own, manifest.url)) : [];
      for (const [index, segment] of listed.entries())
        segments.push({ ...segment, period, discontinuity: period > 0 && index === 0 });
      if (segments.length > VIDEO_LIMITS.segments) throw refusal('too-long');
    }
    if (segments.length === 0 && kind !== 'subtitles') throw refusal('malformed', 'it lists no segments');
    return { kind, language, segments };
  };
  const subtitles = choice.subtitles.map((id) =>
    track('subtitles', (period) => option(period, 'text', id)[0], id.split(',')[0] || undefined),
  );
  const hasPictures = (period: Representation[]): boolean => ofContent(period, 'video').length > 0;
  // A period without pictures is led by its sound.
  const main = track('main', (period) => {
    const inLanguage = option(period, 'audio', choice.audio);
    return nearest(hasPictures(period) || !inLanguage[0] ? leadersIn(period) : inLanguage);
  });
  const beside = (period: Representation[]): Representation | undefined =>
    hasPictures(period) ? sounds(period)[0] : undefined;
  return [
    main,
    ...(periods.some(beside) ? [track('audio', beside, sound?.attributes.lang)] : []),
    ...subtitles,
  ];
}

function segmentsOf({ attributes, segmentInfo }: Representation, manifest: string): DashSegment[] {
  const { template, list, base, segmentTimeline } = segmentInfo;
  const { periodDuration: seconds = 0, baseUrl } = attributes;
  const addressing = { ...base, ...list, ...template };
  const { timescale = 1, presentationTimeOffset = 0, startNumber = 1, endNumber, segmentUrls } = addressing;
  const offset = presentationTimeOffset / timescale;
  const resourceOf = ({ resolvedUri, byterange }: Place): Resource => ({
    url: linkIn(manifest, resolvedUri),
    range: byterange && { start: byterange.offset, end: byterange.offset + byterange.length },
  });
  // mpd-parser takes an end for a count, and the whole video's length for that of a period.
  const duration = segmentTimeline ? undefined : (addressing.duration ?? (list && seconds * timescale));
  const byTime = Math.ceil((seconds * timescale) / (duration ?? Infinity) - 1e-6);
  const count = segmentUrls?.length ?? (endNumber ? Number(endNumber) - startNumber + 1 : byTime);
  const mended = { ...addressing, duration, endNumber: count };
  const inTimeline = segmentTimeline?.reduce((sum, { d, r = 0, t = presentationTimeOffset }, index) => {
    const until = segmentTimeline[index + 1]?.t ?? (offset + seconds) * timescale;
    return sum + (r < 0 ? Math.abs(until - t) / d : r + 1);
  }, 0);
  if (!((inTimeline ?? count) <= VIDEO_LIMITS.segments)) throw refusal('too-long');
  const [{ segments, sidx } = {}] = toPlaylists([
    {
      attributes: { ...attributes, sourceDuration: seconds + (segmentTimeline ? offset : 0) },
      segmentInfo: template
        ? { template: mended, segmentTimeline }
        : list
          ? { list: mended, segmentTimeline }
          : { base },
    },
  ]);
  if (!template && !list) {
    const index = sidx && resourceOf(sidx).range;
    const head = sidx && (sidx.map.uri || sidx.map.byterange) && resourceOf(sidx.map);
    const url = linkIn(manifest, baseUrl);
    const init = index && (head || { url, range: { start: 0, end: index.start } });
    return [{ url, seconds, offset, rounded: true, index, init }];
  }
  const isCounted = template && duration && !endNumber;
  const longestGuess = isCounted ? Math.min(1, duration / timescale / 2) : 0;
  return (segments ?? []).map((segment, index) => ({
    ...(index > 0 && segment.duration < longestGuess && { isGuess: true }),
    ...resourceOf(segment),
    seconds: Math.max(0, segment.duration),
    // Without a timeline, a segment's length is only nominal.
    rounded: !segmentTimeline,
    offset,
    init: segment.map.uri || segment.map.byterange ? resourceOf(segment.map) : undefined,
  }));
}

function readable<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof ProblemError ? error : refusal('malformed', 'it is not a whole DASH manifest');
  }
}

/** Languages keep the manifest's order, after the main one. */
function bestFirst(period: Representation[]): Representation[] {
  const options = period.map(({ attributes }) => optionIdOf(attributes));
  const ranksOf = ({ attributes }: Representation): number[] => {
    const { role, width = 1, height = 1, codecs, bandwidth = 0 } = attributes;
    const first =
      contentOf(attributes) === 'video'
        ? [Number((role?.value ?? 'main') === 'main'), width * height]
        : [Number(role?.value === 'main'), -options.indexOf(optionIdOf(attributes))];
    return [...first, -Number(isDolby(codecs)), bandwidth];
  };
  return period
    .map((one) => ({ one, ranks: ranksOf(one) }))
    .sort((a, b) => b.ranks.map((rank, index) => rank - (a.ranks[index] ?? 0)).find(Boolean) ?? 0)
    .map(({ one }) => one);
}

function contentOf({ contentType, mimeType = '', codecs = '' }: Attributes): Content {
  if (/^(stpp|wvtt)/.test(codecs) || /ttml/.test(mimeType)) return 'text';
  return (contentType ?? mimeType.split('/')[0]) as Content;
}

function ofContent(period: Representation[], content: Content): Representation[] {
  return period.filter(({ attributes }) => contentOf(attributes) === content);
}

/** What a quality is chosen from: the pictures, or without any the sound. */
function leadersIn(period: Representation[]): Representation[] {
  const pictures = ofContent(period, 'video');
  return pictures[0] ? pictures : ofContent(period, 'audio');
}

function secondsOf(period: Representation[]): number {
  return period[0]?.attributes.periodDuration ?? 0;
}

function qualityIdOf({ attributes: { width, height, bandwidth, codecs } }: Representation): string {
  return [`${width ?? ''}x${height ?? ''}`, bandwidth, codecs].join();
}

function optionIdOf({ lang, label, role }: Attributes): string {
  return [lang, label, role?.value].join();
}

import type { JobEngine } from '../../../engine/job-engine';
import { readVideoPage } from '../../../formats/web/page-videos';
import { identityOf, videoAt } from '../../../formats/web/video-addresses';
import { askedFrom } from '../../../formats/web/video-files';
import { namesOnPage } from '../../../formats/web/video-names';
import {
  heightsAmong,
  sourceFor,
  type FoundVideo,
  type Heights,
  type RenderedPage,
  type VideoSource,
} from '../../../model/jobs/found-video';
import { keyOf } from '../../../model/link';
import { problemOf, type Problem } from '../../../model/problem';
import { Playlists } from '../playlists';

const MOST_VIDEOS = 50;

/** What a video's best source offers, and the playlists that are only parts of it. */
export async function lookInto(
  engine: JobEngine,
  sources: readonly VideoSource[],
  signal: AbortSignal,
): Promise<Heights & { parts: string[]; problem?: Problem }> {
  const source = sourceFor(sources);
  const stated = { heights: heightsAmong(sources), parts: [] };
  if (!source?.isPlaylist) return stated;
  try {
    const { qualities, parts } = await new Playlists(engine, source, signal).outline();
    const heights = heightsAmong(source.height ? sources : qualities);
    return { heights: heights.length === 0 && qualities.length > 1 ? [0] : heights, parts };
  } catch (error) {
    return { ...stated, problem: problemOf(error) };
  }
}

/** A player loads a master playlist and then some of its parts, which together are one video. */
export async function videosOfTab(
  engine: JobEngine,
  frames: readonly RenderedPage[],
  signal: AbortSignal,
): Promise<(FoundVideo & Heights)[]> {
  const pages = frames
    .filter(({ url }) => /^https?:/.test(url))
    .map((frame) => ({ ...frame, ...readVideoPage(frame.html, keyOf(frame.url)) }));
  const [top] = pages;
  if (!top) return [];
  const byIdentity = new Map<string, { title?: string; isLinked: boolean; sources: VideoSource[] }>();
  for (const { url, videos, loaded } of pages) {
    const played = loaded.flatMap((one) => videoAt(one.url, url, one.type) ?? []);
    // What a page only mentions beside what it plays is another form of that, a preview, or the next lecture.
    const isPlaying = played.length > 0 || videos[0]?.place === 'element';
    const isLoaded = (source: VideoSource): boolean =>
      played.some((one) => identityOf(one) === identityOf(source));
    const shown = videos.filter(
      ({ place, sources }) =>
        ['element', 'link', isPlaying || videos[0]?.place].includes(place) || sources.some(isLoaded),
    );
    for (const { title, place, sources } of [
      ...shown,
      ...played.map((one) => ({ title: undefined, place: '', sources: [one] })),
    ]) {
      const video = sources.map((one) => byIdentity.get(identityOf(one))).find(Boolean) ?? {
        title,
        isLinked: place === 'link',
        sources: [],
      };
      for (const source of sources) {
        if (video.sources.every((other) => other.url !== source.url))
          video.sources.push(askedFrom(source, url, { url }));
        byIdentity.set(identityOf(source), video);
      }
    }
  }
  const read = await Promise.all(
    [...new Set(byIdentity.values())].slice(0, MOST_VIDEOS).map(async (video) => {
      // Of two playlists that look alike, one may be a part of the other.
      const each = await Promise.all(
        video.sources
          .filter(({ isPlaylist }) => isPlaylist)
          .map((one) => lookInto(engine, [{ ...one, height: undefined }], signal)),
      );
      return { ...video, each };
    }),
  );
  const bare = (url: string): string => url.replace(/\?.*/s, '');
  const parts = new Set(read.flatMap(({ each }) => each.flatMap(({ parts }) => parts)));
  const bareParts = new Set([...parts].map(bare));
  const isPart = ({ url }: VideoSource): boolean =>
    parts.has(url) || (/\.m3u8$/.test(bare(url)) && bareParts.has(bare(url)));
  const videos = read.flatMap(({ each, ...video }) => {
    const playlists = video.sources.filter(({ isPlaylist }) => isPlaylist);
    const sources = video.sources.filter((one) => !isPart(one));
    const working = sources.filter((one) => !each[playlists.indexOf(one)]?.problem);
    const source = sourceFor(working[0] ? working : sources);
    if (!source) return [];
    const own = each[playlists.indexOf(source)];
    const heights = own && !source.height ? own.heights : heightsAmong(working);
    return {
      ...video,
      url: source.url,
      sources: working[0] ? working : sources,
      heights,
      problem: own?.problem,
    };
  });
  const names = namesOnPage(top.title, videos);
  const page = { url: top.url, title: top.fullTitle };
  return videos.map(({ sources, heights, problem }, index) => ({
    name: names[index]!,
    page,
    sources,
    heights,
    problem,
  }));
}

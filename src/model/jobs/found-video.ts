// Videos that were found on pages, before any is added.
import type { SourcePage } from '../download';
import type { Problem } from '../problem';
import type { JobLink } from './group';

/** One of the addresses that a video has. */
export interface VideoSource extends JobLink {
  /** Of the file that it comes to. */
  extension: string;
  isPlaylist: boolean;
  /** Of its pictures, where the page or the address says. */
  height?: number;
}

export interface FoundVideo {
  /** Without an extension. */
  name: string;
  page: SourcePage;
  /** None where its page shows no address without scripts, or could not be read. */
  sources: VideoSource[];
  /** It is no lecture, so it has no number and starts unticked. */
  unlikely?: boolean;
  /** Why its page or its playlist could not be read. */
  problem?: Problem;
}

/** What there is to choose from, the best first. A height of 0 stands for the smallest. */
export interface Heights {
  heights: number[];
}

/** The videos behind the links of one page, in that page's order. */
export interface Course extends Heights {
  link: JobLink;
  name: string;
  videos: FoundVideo[];
}

/** A page or a frame as a browser has rendered it. */
export interface RenderedPage {
  url: string;
  html: string;
  /** What its players have loaded. */
  loaded: { url: string; type?: string }[];
}

export interface FindingCommands {
  /** Reads the pages that the link's page leads to. With `html`, that page itself is not fetched. */
  findCourse(input: { link: JobLink; html?: string }): Course;
  /** The videos of a tab, each once. The first of `frames` is its page. */
  findVideos(input: { frames: RenderedPage[] }): (FoundVideo & Heights)[];
}

/** Of these, which are the best first: the best that is no higher than `most`, or else the smallest. */
export function nearestTo<T extends { height?: number }>(
  offered: readonly T[],
  most?: number,
): T | undefined {
  if (most === undefined) return offered[0];
  const isSized = offered.some(({ height }) => height);
  if (!isSized && most > 0) return offered[0];
  return offered.find(({ height = Infinity }) => height <= most) ?? offered.at(-1);
}

/** Where a file that states no height stands among those that do. */
const USUAL_HEIGHT = 700;

/** A playlist that states no height has every quality, so it comes before any file. */
export function sourceFor(sources: readonly VideoSource[], most?: number): VideoSource | undefined {
  const whole = sources.find(({ isPlaylist, height }) => isPlaylist && !height);
  const heightOf = ({ height = USUAL_HEIGHT }: VideoSource): number => height;
  const bestFirst = sources.toSorted(
    (a, b) => heightOf(b) - heightOf(a) || Number(b.extension === 'mp4') - Number(a.extension === 'mp4'),
  );
  const distinct = bestFirst.filter(
    (one, index) => !index || heightOf(one) !== heightOf(bestFirst[index - 1]!),
  );
  return whole ?? nearestTo(distinct, most);
}

export function heightsAmong(offered: readonly { height?: number }[]): number[] {
  return [...new Set(offered.flatMap(({ height }) => height ?? []))].sort((a, b) => b - a);
}

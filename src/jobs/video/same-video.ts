// Whether the server still has the video that is stored.
import type { JobEngine } from '../../engine/job-engine';
import { headOf } from '../../engine/reply';
import { sameBytes, type Bytes } from '../../lib/bytes';
import { ProblemError } from '../../model/problem';
import { filesNeededBy, withFiles, type Segment, type VideoChoice } from '../../model/jobs/playlist';
import type { JobLink } from '../../model/jobs/group';
import { linkTo, type Playlists } from './playlists';
import type { StoredVideo } from './stored-video';

/** A shorter pause between two segments is just the download's own pace. */
const PAUSE_MS = 1000;
/** How many of a track's segments are compared once the server's files seem to have been written again. */
const SAMPLES_IN_DOUBT = 32;

/** `rewritten`: the same bytes, under another tag or date. */
type Likeness = 'same' | 'rewritten' | 'different';

/** The links that the playlists give now, by the key of their download. Throws `changed` for other segments. */
export async function freshLinks(
  stored: StoredVideo,
  playlists: Playlists,
  choice: VideoChoice,
): Promise<Map<string, JobLink>> {
  const links = new Map<string, JobLink>();
  const shapeOf = (segment?: Segment): string => JSON.stringify(segment && withFiles(segment, () => ''));
  const tracks = await playlists.tracks(choice);
  let hasChanged = stored.tracks.length > tracks.length;
  for (const [track, { kind, segments, lost }] of tracks.entries()) {
    const own = stored.tracks[track] ?? [];
    const fits = (segment: Segment, index: number): boolean => shapeOf(segment) === shapeOf(segments[index]);
    if (lost && own.length > 0) throw lost;
    if (kind !== 'subtitles' && own.length > 0)
      hasChanged ||= own.length !== segments.length || !own.every(fits);
    own.forEach((segment, index) => {
      const fresh = fits(segment, index) ? filesNeededBy(segments[index] as Segment) : [];
      for (const [place, key] of filesNeededBy(segment).entries())
        if (fresh[place] && stored.files.has(key)) links.set(key, linkTo(fresh[place], playlists.link));
    });
  }
  if (hasChanged) throw new ProblemError({ kind: 'changed', evidence: 'length' });
  return links;
}

/** Holds stored segments against what their links give now. */
export class Comparison {
  constructor(
    private readonly engine: JobEngine,
    private readonly stored: StoredVideo,
    private readonly linkOf: (key: string) => JobLink,
    private readonly signal: AbortSignal,
  ) {}

  /** Fetches some of the tracks' stored segments again, and throws `changed` where one differs. */
  async expectSame(tracks: readonly (readonly Segment[])[]): Promise<void> {
    const compare = async (segments: Segment[]): Promise<Likeness[]> => {
      const results = await Promise.allSettled(segments.map((segment) => this.of(segment)));
      // A sample that the host refuses does not outweigh one that differs.
      if (results.some((result) => result.status === 'fulfilled' && result.value === 'different'))
        throw new ProblemError({ kind: 'changed', evidence: 'bytes' });
      return results.map((result) => {
        if (result.status === 'rejected') throw result.reason;
        return result.value;
      });
    };
    const held = tracks.map((track) =>
      track.filter((segment) => this.stored.holds(segment)).sort((a, b) => this.seenAt(a) - this.seenAt(b)),
    );
    const samples = held.flatMap((own, track) => this.samplesOf(own, own.length === tracks[track]?.length));
    if (!(await compare(samples)).includes('rewritten')) return;
    const spread = held.flatMap((own) =>
      own.filter((_, index) => index % Math.ceil(own.length / SAMPLES_IN_DOUBT) === 0),
    );
    await compare(spread.filter((segment) => !samples.includes(segment)));
  }

  async of({ url, range }: Segment): Promise<Likeness> {
    const { engine, stored, signal } = this;
    const { version } = stored.file(url);
    let own: Bytes | undefined;
    let matched = 0;
    let likeness: Likeness | undefined;
    // After a cut it goes on from where it was, like any range.
    while (!likeness) {
      const from = matched;
      const asked = from ? { start: (range?.start ?? 0) + from, end: range?.end ?? Infinity } : range;
      likeness = await engine.request({ ...this.linkOf(url), range: asked, signal }, async (reply) => {
        // A host without ranges would send the whole file, which the engine has checked as one.
        if (range && reply.status === 200) return 'same';
        if (reply.status === 416) return 'different';
        own ??= await stored.read(url, range);
        let at = reply.status === 200 ? 0 : from;
        try {
          for (let part; (part = await reply.read()); at += part.length)
            if (!sameBytes(part, own.subarray(at, at + part.length))) return 'different';
        } catch (error) {
          matched = Math.min(at, own.length - 1);
          if (matched <= from) throw error;
          return undefined;
        }
        if (at !== own.length) return 'different';
        const { etag, lastModified } = headOf(reply);
        return etag === version?.etag && lastModified === version?.lastModified ? 'same' : 'rewritten';
      });
    }
    return likeness;
  }

  private seenAt({ url }: Segment): number {
    return this.stored.file(url).version?.seenAt ?? 0;
  }

  /**
   * Whatever came before a change is of the old video, of which any start may be the same in the new one. So samples
   * lie at doubling distances from the oldest, and before the longest pause, in which a change is likeliest to have come.
   */
  private samplesOf(held: Segment[], isAll: boolean): Segment[] {
    const samples = held.slice(0, 1);
    for (let index = 3; index < held.length; index *= 2) samples.push(held[index] as Segment);
    let longest: { ms: number; after?: Segment } = { ms: PAUSE_MS };
    for (const [index, segment] of held.entries()) {
      const next = held[index + 1];
      const ms = next ? this.seenAt(next) - this.seenAt(segment) : isAll ? 0 : Infinity;
      if (ms > longest.ms) longest = { ms, after: segment };
    }
    return [...new Set(longest.after ? [...samples, longest.after] : samples)];
  }
}

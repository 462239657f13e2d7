// Whether the server still has the video that is stored.
import type { JobEngine } from '../../engine/job-engine';
import { sameBytes } from '../../lib/bytes';
import { ProblemError } from '../../model/problem';
import { filesNeededBy, withFiles, type Segment, type VideoChoice } from '../../model/jobs/playlist';
import type { JobLink } from '../../model/jobs/group';
import { linkTo, type Playlists } from './playlists';
import type { StoredVideo } from './stored-video';

/** A shorter pause between two segments is just the download's own pace. */
const PAUSE_MS = 1000;

/** The links that the playlists give now, by the key of their download. Throws `changed` for other segments. */
export async function freshLinks(
  stored: StoredVideo,
  playlists: Playlists,
  choice: VideoChoice,
): Promise<Map<string, JobLink>> {
  const tracks = (await playlists.tracks(choice)).map(({ segments }) => segments);
  const shapeOf = (all: Segment[][]): string =>
    JSON.stringify(all.map((track) => track.map((segment) => withFiles(segment, () => ''))));
  if (shapeOf(tracks) !== shapeOf(stored.tracks))
    throw new ProblemError({ kind: 'changed', evidence: 'length' });
  const links = tracks.flat().flatMap(filesNeededBy);
  const keys = stored.tracks.flat().flatMap(filesNeededBy);
  return new Map(keys.map((key, index) => [key, linkTo(links[index] as string, playlists.link)]));
}

/** Fetches a few stored segments again, and throws `changed` where one differs. */
export async function expectSameSegments(
  engine: JobEngine,
  stored: StoredVideo,
  linkOf: (key: string) => JobLink,
  signal: AbortSignal,
): Promise<void> {
  const compare = async ({ url, range }: Segment): Promise<void> => {
    const own = await stored.read(url, range);
    let matched = 0;
    let isSame: boolean | undefined;
    // After a cut it goes on from where it was, like any range.
    while (isSame === undefined) {
      const from = matched;
      const asked = from ? { start: (range?.start ?? 0) + from, end: range?.end ?? Infinity } : range;
      isSame = await engine.request({ ...linkOf(url), range: asked, signal }, async (reply) => {
        // A host without ranges would send the whole file, which the engine has checked as one.
        if (range && reply.status === 200) return true;
        if (reply.status === 416) return false;
        let at = reply.status === 200 ? 0 : from;
        try {
          for (let part; (part = await reply.read()); at += part.length)
            if (!sameBytes(part, own.subarray(at, at + part.length))) return false;
          return at === own.length;
        } catch (error) {
          matched = Math.min(at, own.length - 1);
          if (matched <= from) throw error;
          return undefined;
        }
      });
    }
    if (!isSame) throw new ProblemError({ kind: 'changed', evidence: 'bytes' });
  };
  await Promise.all(stored.tracks.flatMap((track) => samplesOf(stored, track)).map(compare));
}

/** The oldest segment, and the last before the longest pause, in which a change is likeliest to have come. */
function samplesOf(stored: StoredVideo, track: Segment[]): Segment[] {
  const seenAt = ({ url }: Segment): number => stored.file(url).version?.seenAt ?? 0;
  const held = track.filter((segment) => stored.holds(segment)).sort((a, b) => seenAt(a) - seenAt(b));
  if (!held[0]) return [];
  let longest = { ms: PAUSE_MS, after: held[0] };
  for (const [index, segment] of held.entries()) {
    const next = held[index + 1];
    const ms = next ? seenAt(next) - seenAt(segment) : held.length < track.length ? Infinity : 0;
    if (ms > longest.ms) longest = { ms, after: segment };
  }
  return [...new Set([held[0], longest.after])];
}

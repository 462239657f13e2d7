// Reads a video's playlists, with the headers and tokens that their links need.
import type { JobEngine } from '../../engine/job-engine';
import type { FileRequest } from '../../engine/ports';
import { readUpTo } from '../../engine/reply';
import { playlistFormatOf } from '../../formats/files/body-kind';
import {
  parseManifest,
  qualitiesOfManifest,
  tracksOfManifest,
  type DashSegment,
  type Manifest,
} from '../../formats/media/dash';
import {
  parsePlaylist,
  refusal,
  type MasterPlaylist,
  type MediaPlaylist,
  type Playlist,
} from '../../formats/media/hls';
import { qualitiesIn, tracksFor, type TrackLink } from '../../formats/media/hls-offer';
import { MiB } from '../../lib/bytes';
import { sameOrigin } from '../../model/link';
import { ProblemError } from '../../model/problem';
import {
  bestChoiceIn,
  secondsOf,
  VIDEO_LIMITS,
  withFiles,
  type Quality,
  type Segment,
  type VideoChoice,
} from '../../model/jobs/playlist';
import type { JobLink } from '../../model/jobs/group';
import type { VideoNote } from '../../model/jobs/survey';
import { segmentsIn } from './indexed';
import { segmentNameOf } from './notes';

export interface Track extends Omit<TrackLink, 'url'> {
  segments: Segment[];
  notes?: VideoNote[];
  /** Why the host did not give its playlist. It then has no segments. */
  lost?: ProblemError;
}

/** A shorter end of a period is an encoder's rounding. */
const NOTABLE_SECONDS = 0.1;

export const ONLY_CHOICE: VideoChoice = { quality: '', subtitles: [] };

/** How to ask for something that the playlist at `link` names. Other hosts get what a browser would tell them. */
export function linkTo(url: string, link: JobLink): JobLink {
  const shared = Object.entries(link.headers ?? {}).flatMap(([name, value]) =>
    /^(referer|origin|user-agent)$/i.test(name) ? [[name, value.replace(/\?.*/s, '')]] : [],
  );
  const headers = sameOrigin(url, link.url) ? link.headers : shared[0] && Object.fromEntries(shared);
  return { url, headers, suppliedBy: link.suppliedBy ?? link.url };
}

type Contents = Pick<Track, 'segments' | 'notes' | 'lost'>;

interface Read {
  /** After redirects. */
  url: string;
  playlist: Playlist | Manifest;
}

/** One reading of a video's playlists, in which each is fetched once. */
export class Playlists {
  private readonly known = new Map<string, Promise<Read>>();

  constructor(
    private readonly engine: JobEngine,
    readonly link: JobLink,
    private readonly signal: AbortSignal,
  ) {}

  /** The choice that makes itself, or else what there is to choose from. Rejects for what cannot be downloaded. */
  async offer(): Promise<VideoChoice | Quality[]> {
    const { playlist } = await this.read(this.link);
    if ('segments' in playlist) return ONLY_CHOICE;
    const { qualities } = await this.outline();
    if (!offersChoice(qualities)) return bestChoiceIn(qualities[0] as Quality);
    return 'periods' in playlist ? qualities : this.working(playlist, qualities);
  }

  /** What the link itself lists: its qualities, and the further playlists that make them up. */
  async outline(): Promise<{ qualities: Quality[]; parts: string[] }> {
    const { playlist } = await this.read(this.link);
    if ('segments' in playlist) return { qualities: [], parts: [] };
    if ('periods' in playlist) return { qualities: qualitiesOfManifest(playlist), parts: [] };
    const parts = [...playlist.variants, ...playlist.renditions].flatMap(({ URI }) => URI ?? []);
    return { qualities: qualitiesIn(playlist), parts };
  }

  /** Rejects with `changed` where the choice is no longer offered. */
  async tracks(choice: VideoChoice): Promise<Track[]> {
    const { url, playlist } = await this.read(this.link);
    if ('segments' in playlist) return [{ kind: 'main', ...(await this.contentsOf(playlist, url, 'main')) }];
    const listed = 'periods' in playlist ? tracksOfManifest(playlist, choice) : tracksFor(playlist, choice);
    if (!listed) throw new ProblemError({ kind: 'changed', evidence: 'length' });
    const contentsOf = async (track: (typeof listed)[number]): Promise<Contents> => {
      const own =
        'segments' in track ? { ...track, url } : await this.readMedia(track.url, playlist as MasterPlaylist);
      return this.contentsOf(own, own.url, track.kind);
    };
    const tracks = await Promise.all(
      listed.map(async (track) => ({
        kind: track.kind,
        language: track.language,
        hasSound: 'hasSound' in track ? track.hasSound : undefined,
        ...(await contentsOf(track).catch((error: unknown) => withoutTrack(track.kind, error))),
      })),
    );
    if (tracks.reduce((sum, { segments }) => sum + segments.length, 0) > VIDEO_LIMITS.segments)
      throw refusal('too-long');
    return tracks;
  }

  private async contentsOf(listed: MediaPlaylist, url: string, kind: Track['kind']): Promise<Contents> {
    const linkOf = (address: string): JobLink => linkTo(address, this.link);
    const notes: VideoNote[] = listed.isUnended ? [{ name: 'playlist', reason: 'unended' }] : [];
    const all: DashSegment[] = await this.withTokens(listed.segments, url);
    const segments = await Promise.all(
      all.map(async ({ isGuess, ...segment }, index) => {
        if (!isGuess || !(await this.refusesOnly(segment.url, (all[index - 1] as Segment).url)))
          return segmentsIn(segment, this.engine, linkOf, this.signal);
        if (segment.seconds > NOTABLE_SECONDS && kind !== 'subtitles')
          notes.push({ name: segmentNameOf(index, kind), reason: 'missing', count: 1 });
        return [];
      }),
    );
    return { segments: segments.flat(), ...(notes[0] && { notes }) };
  }

  /** The qualities with their sizes, from the best one on whose playlist can be had. */
  private async working(master: MasterPlaylist, qualities: Quality[]): Promise<Quality[]> {
    let firstRefusal: unknown;
    for (const [index, quality] of qualities.entries()) {
      const [main] = tracksFor(master, bestChoiceIn(quality)) as [TrackLink];
      try {
        const { segments } = await this.readMedia(main.url, master);
        return qualitiesIn(master, secondsOf(segments)).slice(index);
      } catch (error) {
        // What is live or locked is so in every quality.
        if (
          !isRefusal(error) ||
          (error.problem.kind === 'video-refused' && error.problem.reason !== 'malformed')
        )
          throw error;
        firstRefusal ??= error;
      }
    }
    throw firstRefusal;
  }

  private async readMedia(address: string, master: MasterPlaylist): Promise<MediaPlaylist & { url: string }> {
    const readAt = (url: string): Promise<Read> => this.read(linkTo(url, this.link), master);
    const withToken = this.withToken(address, (await this.read(this.link)).url);
    const { url, playlist } = await readAt(address).catch((error: unknown) =>
      withToken === address || !isRefusal(error) ? Promise.reject(error) : readAt(withToken),
    );
    if (!('segments' in playlist)) throw refusal('nested');
    return { url, ...playlist };
  }

  private read(link: JobLink, master?: MasterPlaylist): Promise<Read> {
    const fetched = (): Promise<Read> =>
      this.engine.request({ ...link, signal: this.signal }, async (reply) => {
        const { bytes, ended } = await readUpTo(reply, VIDEO_LIMITS.playlistMiB * MiB);
        if (!ended) throw refusal('too-long');
        const text = new TextDecoder().decode(bytes);
        const parse = playlistFormatOf(text) === 'dash' ? parseManifest : parsePlaylist;
        return { url: reply.url, playlist: parse(text, reply.url, master?.variables) };
      });
    // A playlist without an end may have been cut on its way, which a second reading would show.
    const confirmed = async (first: Read): Promise<Read> => {
      const count = unendedLengthOf(first);
      if (count === undefined) return first;
      const second = await fetched();
      if ((unendedLengthOf(second) ?? count) !== count) throw refusal('malformed', 'its end is missing');
      return second;
    };
    const reading = this.known.get(link.url) ?? fetched().then(confirmed);
    this.known.set(link.url, reading);
    return reading;
  }

  /** A relative link loses its playlist's query. Some hosts want it back, and others refuse it, so one is tried. */
  private async withTokens(segments: Segment[], playlist: string): Promise<Segment[]> {
    const needsToken = async (url?: string): Promise<boolean> => {
      if (!url || this.withToken(url, playlist) === url) return false;
      return this.refusesOnly(url, this.withToken(url, playlist));
    };
    const keys = new Set(segments.map(({ key }) => key?.url));
    const [forKeys, forMedia] = await Promise.all(
      [[...keys].find(Boolean), segments[0]?.url].map(needsToken),
    );
    return segments.map((segment) =>
      withFiles(segment, (url) =>
        (keys.has(url) ? forKeys : forMedia) ? this.withToken(url, playlist) : url,
      ),
    );
  }

  private withToken(url: string, playlist: string): string {
    const giver = [playlist, this.link.url].find((other) => other.includes('?') && sameOrigin(other, url));
    return giver && !url.includes('?') && !url.startsWith('data:')
      ? new URL(new URL(giver).search, url).href
      : url;
  }

  private async refusesOnly(url: string, other: string): Promise<boolean> {
    return (await this.refuses(url)) && !(await this.refuses(other));
  }

  private refuses(url: string): Promise<boolean> {
    const request: FileRequest = {
      ...linkTo(url, this.link),
      range: { start: 0, end: 1 },
      signal: this.signal,
    };
    return this.engine
      .request(request, async () => false)
      .catch((error: unknown) => isRefusal(error) || Promise.reject(error));
  }
}

function unendedLengthOf({ playlist }: Read): number | undefined {
  return 'segments' in playlist && playlist.isUnended ? playlist.segments.length : undefined;
}

/** The rest is still worth having without its subtitles, or without a sound that is gone. */
function withoutTrack(kind: Track['kind'], error: unknown): Contents {
  if (!isRefusal(error)) throw error;
  if (kind === 'subtitles') return { segments: [] };
  if (kind === 'main' || !['not-found', 'gone'].includes(error.problem.kind)) throw error;
  return { segments: [], notes: [{ name: 'sound', reason: 'no-sound' }], lost: error };
}

export function offersChoice([best, other]: Quality[]): boolean {
  return best !== undefined && (other !== undefined || best.audio.length > 1 || best.subtitles.length > 0);
}

/** Asking again would not help. An error page without CORS headers shows as `unreadable`. */
export function isRefusal(error: unknown): error is ProblemError {
  return error instanceof ProblemError && (!error.retryable || error.problem.kind === 'unreadable');
}

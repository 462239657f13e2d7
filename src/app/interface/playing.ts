import type { Bytes } from '../../lib/bytes';
import type { Range, RangeSet } from '../../lib/range';
import type { TrackKind } from '../../model/jobs/playlist';
import type { RowId } from '../../model/row';

/** A track, for a player that hands its segments to the browser as they are. */
export interface Feed {
  kind: TrackKind;
  language?: string;
  /** Its media type, with the codecs. */
  type: string;
  /** Each with its seconds, what to add to its timestamps, and the paths to load. One that was given up has none. */
  segments: (Range & { shift: number; path?: string; init?: string })[];
}

/** A video's stored segments, as HLS. */
export interface StoredStream {
  /** The path of its first playlist, to which the others are relative. */
  index: string;
  /** Waits for a segment that is missing, and has it fetched first. */
  load(path: string, signal: AbortSignal): Promise<Bytes>;
  /** Only where a track is in WebM, which HLS cannot carry. */
  feeds(signal: AbortSignal): Promise<Feed[] | undefined>;
  /** The seconds that can be played without the network. */
  stored(): RangeSet;
}

export interface Playback {
  /** For a video's row. A download's bytes come from the worker. */
  stream?: StoredStream;
  /** Frees the stored bytes that a save has left for the player's sake. */
  close(): Promise<void>;
}

export interface PlayingCommands {
  play(input: RowId): Playback;
}

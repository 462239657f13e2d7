import type { Bytes } from '../../lib/bytes';
import type { RangeSet } from '../../lib/range';
import type { RowId } from '../../model/row';

/** A video's stored segments, as HLS. */
export interface StoredStream {
  /** The path of its first playlist, to which the others are relative. */
  index: string;
  /** Waits for a segment that is missing, and has it fetched first. */
  load(path: string, signal: AbortSignal): Promise<Bytes>;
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

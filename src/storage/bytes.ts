// A download's bytes are stored as chunks: ranges that were written together, each with a check of its own.
// A chunk may be a record in a database or a stretch of one file.
import type { Bytes } from '../lib/bytes';
import type { Range } from '../lib/range';
import type { Download } from '../model/download';

/** Whose bytes they are. A download that starts over has a new generation. */
export type ChunkOwner = Pick<Download, 'key' | 'generation'>;

export interface ChunkInfo extends Range {
  /** An index into the download's sources; -1 for a file on disk. */
  source: number;
}

/** A chunk to be stored. */
export interface Chunk {
  start: number;
  bytes: Bytes;
  /** The same bytes. A store of Blobs takes this one instead of making its own. */
  blob?: Blob;
  source: number;
}

/** A stored chunk, none of whose bytes have been read yet. */
export interface OpenChunk extends Range {
  /** Undefined when the chunk is unreadable or fails its check. */
  read(): Promise<Bytes | undefined>;
  /** Present where the storage `hasBlobs`. */
  unchecked?: {
    blob(): Blob;
    /** Whether these are the bytes that were stored. */
    matches(bytes: Bytes): Promise<boolean>;
  };
}

export interface ByteReader {
  /** The chunks that hold any byte of `range`, in order. There may be gaps between them. */
  chunks(owner: ChunkOwner, range: Range): Promise<ChunkInfo[]>;
  /** Undefined when the chunk is unreadable or fails its check. It may use up `into`, as `readBlob` does. */
  readChunk(owner: ChunkOwner, start: number, into?: Bytes): Promise<Bytes | undefined>;
  /**
   * The first `most` of the chunks that `chunks` lists, and the record that counted them at that same moment. The
   * record may be left out where the download has no chunks at all.
   */
  openChunks(
    owner: ChunkOwner,
    range: Range,
    most: number,
  ): Promise<{ chunks: OpenChunk[]; record?: Download }>;
  /** Chunks can be had as Blobs, which a browser copies to a file without passing them through a script. */
  hasBlobs?: boolean;
  /** Call it after letting go of open chunks, so that the room of deleted ones comes back soon. */
  releaseChunks?(): void;
}

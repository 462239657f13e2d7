// Copies the packets of a video's segments into one fragmented MP4, a segment at a time.
import {
  ADTS,
  AppendOnlyStreamTarget,
  BufferSource,
  EncodedPacketSink,
  Input,
  MP3,
  MP4,
  Mp4OutputFormat,
  MPEG_TS,
  Output,
} from 'mediabunny';
import { bytesOf, type ReadFile } from '../../../formats/media/segment-bytes';
import { taggedStartOf } from '../../../formats/media/segment-span';
import { MiB, type Bytes } from '../../../lib/bytes';
import { runsOf, secondsOf, type Resource, type Segment } from '../../../model/jobs/playlist';
import { Mp4Mending } from './mp4-mending';
import { TrackWriter, type Cut } from './mp4-track';
import { ReadAhead, withLongReads } from './read-ahead';

/** One playlist's segments, and which of their streams are wanted. */
export interface Playlist {
  segments: Segment[];
  types: ('video' | 'audio')[];
  language?: string;
}

/** Timestamps that are further than this from where they belong have started anew. */
const JUMP_SECONDS = 10;
const WRITE_BYTES = 4 * MiB;

/** `onRun` hears where in the file each stretch between discontinuities begins, and its first timestamp. */
export async function* mp4Of(
  playlists: readonly Playlist[],
  read: ReadFile,
  onRun?: (at: number, mediaStart: number) => void,
): AsyncGenerator<Bytes> {
  const written: Bytes[] = [];
  const output = new Output({
    format: new Mp4OutputFormat({ fastStart: 'fragmented' }),
    target: new AppendOnlyStreamTarget(
      new WritableStream({ write: (bytes) => void written.push(bytes as Bytes) }),
    ),
  });
  const readers = playlists.map((playlist) => new PlaylistReader(playlist, withLongReads(read)));
  // Discontinuities that the playlists do not share are left to each playlist.
  const runs = playlists.map(({ segments }) => runsOf(segments).map(({ length }) => length));
  const shared = runs.every(({ length }) => length === runs[0]?.length);
  try {
    for (const reader of readers) await reader.addTracksTo(output);
    await output.start();
    const mending = new Mp4Mending(
      secondsOf(playlists[0]?.segments ?? []),
      Math.max(...readers.map(({ delay }) => delay)),
    );
    for (let run = 0; run < (shared ? (runs[0]?.length ?? 0) : 1); run++) {
      const at = Math.max(...readers.map(({ end }) => end));
      const starts = await Promise.all(readers.map((reader) => reader.nextStart()));
      const sharesClock = (start: number, index: number): boolean =>
        index === 0 || (!!readers[index]?.hasClock && Math.abs(start - (starts[0] ?? 0)) < JUMP_SECONDS);
      const earliest = Math.min(...starts.filter(sharesClock));
      onRun?.(at, earliest);
      for (const [index, reader] of readers.entries()) {
        const start = starts[index] ?? 0;
        const shift = at - (sharesClock(start, index) ? earliest : start);
        reader.begin(shared ? (runs[index]?.[run] ?? 0) : Infinity, shift);
      }
      for (;;) {
        const [behind] = readers.filter(({ hasMore }) => hasMore).sort((a, b) => a.end - b.end);
        if (!behind) break;
        await behind.copyNext();
        if (written.reduce((sum, { length }) => sum + length, 0) >= WRITE_BYTES)
          yield mending.pass(written.splice(0));
      }
    }
    await output.finalize();
    yield mending.pass(written);
  } finally {
    if (output.state === 'started') await output.cancel();
  }
}

class PlaylistReader {
  /** Where what it has copied ends, in the file's time. */
  end = 0;
  /** Bare sound without a tag does not say when it starts. */
  hasClock = true;
  private index = 0;
  private stop = 0;
  private isRunStart = true;
  private shift = 0;
  private ahead?: Promise<Cut[]>;
  private init?: { id: string; input: Promise<Input> };
  private readonly writers = new Map<string, TrackWriter>();
  private readonly contents: ReadAhead<Segment>;

  constructor(
    private readonly playlist: Playlist,
    private readonly read: ReadFile,
  ) {
    this.contents = new ReadAhead(playlist.segments, (segment) => this.bytesOf(segment));
  }

  get hasMore(): boolean {
    return this.index < this.stop;
  }

  get delay(): number {
    return this.writers.get('video')?.delay ?? 0;
  }

  async addTracksTo(output: Output): Promise<void> {
    const cuts = await this.next();
    // The first group of pictures is never an open one, so the second segment shows more of their order.
    const second = this.playlist.segments[1];
    const later = second && !second.discontinuity ? await this.cutsOf(1) : [];
    for (const { track, packets } of cuts) {
      const more = later.find((cut) => cut.track.type === track.type)?.packets ?? [];
      const writer = await TrackWriter.addedTo(output, track, packets.concat(more), this.playlist.language);
      this.writers.set(track.type, writer);
    }
    if (this.writers.size === 0)
      throw new Error('its pictures or sound are in a format that is not supported');
  }

  async nextStart(): Promise<number> {
    return Math.min(...(await this.next()).map(({ start }) => start));
  }

  begin(count: number, shift: number): void {
    this.stop = Math.min(this.index + count, this.playlist.segments.length);
    this.shift = shift;
    this.isRunStart = true;
  }

  async copyNext(): Promise<void> {
    const { discontinuity, seconds } = this.playlist.segments[this.index] as Segment;
    const cuts = await this.next();
    const start = await this.nextStart();
    this.ahead = undefined;
    // The next segment is taken apart while this one is written.
    if (++this.index < this.playlist.segments.length) this.next().catch(() => undefined);
    const goesBack = cuts.every(
      (cut) => cut.start + this.shift < (this.writerOf(cut)?.end ?? 0) - seconds / 2,
    );
    const jumps =
      discontinuity || goesBack || Math.abs(start + this.shift - this.end) > JUMP_SECONDS + seconds;
    if (jumps && !this.isRunStart && cuts.length > 0) this.shift = this.end - start;
    this.isRunStart = false;
    for (const cut of cuts) {
      const writer = this.writerOf(cut);
      if (!writer) throw new Error(`its ${cut.track.type} begins only after its first segment`);
      await writer.write(cut, this.shift);
      this.end = Math.max(this.end, writer.end);
    }
    if (this.index === this.playlist.segments.length)
      for (const writer of this.writers.values()) writer.close();
  }

  private writerOf({ track }: Cut): TrackWriter | undefined {
    return this.writers.get(track.type);
  }

  private next(): Promise<Cut[]> {
    return (this.ahead ??= this.cutsOf(this.index));
  }

  private async cutsOf(index: number): Promise<Cut[]> {
    const segment = this.playlist.segments[index] as Segment;
    const bytes = await this.contents.at(index);
    const id = JSON.stringify(segment.init ?? null);
    if (segment.init && id !== this.init?.id)
      this.init = { id, input: this.bytesOf(segment.init).then((init) => inputOf(init)) };
    if (!segment.init && segment.discontinuity) this.init = undefined;
    const input = inputOf(bytes, await this.init?.input);
    // A later MPEG-TS segment may lack the tables and parameters that the first one has.
    this.init ??= { id, input: Promise.resolve(input) };
    const tagged = taggedStartOf(bytes);
    const format = await input.getFormat();
    this.hasClock = tagged !== undefined || (format !== ADTS && format !== MP3);
    const tracks = await input.getTracks();
    const cuts: Cut[] = [];
    for (const type of this.playlist.types) {
      const track = tracks.find((other) => other.type === type);
      if (!track) continue;
      const cut: Cut = { track, packets: [], start: Infinity, end: -Infinity };
      const sink = new EncodedPacketSink(track);
      for (let own = await sink.getFirstPacket(); own; own = await sink.getNextPacket(own)) {
        const packet = tagged ? own.clone({ timestamp: own.timestamp + tagged }) : own;
        cut.packets.push(packet);
        cut.start = Math.min(cut.start, packet.timestamp);
        cut.end = Math.max(cut.end, packet.timestamp + packet.duration);
      }
      if (cut.packets.length > 0) cuts.push(cut);
    }
    return cuts;
  }

  private async bytesOf(resource: Resource): Promise<Bytes> {
    const bytes = await bytesOf(resource, this.read);
    if (!bytes) throw new Error('a segment is cut short, or does not fit its key');
    return bytes;
  }
}

function inputOf(bytes: Bytes, initInput?: Input): Input {
  return new Input({ source: new BufferSource(bytes), formats: [MPEG_TS, MP4, ADTS, MP3], initInput });
}

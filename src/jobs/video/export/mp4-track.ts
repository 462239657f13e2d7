import {
  EncodedAudioPacketSource,
  EncodedVideoPacketSource,
  type EncodedPacket,
  type InputTrack,
  type Output,
} from 'mediabunny';
import { withParameterSets } from '../../../formats/media/parameter-sets';
import { sameBytes } from '../../../lib/bytes';

/** One stream's packets from one segment. */
export interface Cut {
  track: InputTrack;
  packets: EncodedPacket[];
  start: number;
  end: number;
}

/** One track of the MP4. It has one description, where segments may each bring their own. */
export class TrackWriter {
  end = 0;
  private latest = -Infinity;
  private first?: VideoDecoderConfig | AudioDecoderConfig;
  /** Some segment's description has differed from the first. */
  private varies = false;

  private constructor(
    private readonly source: EncodedVideoPacketSource | EncodedAudioPacketSource,
    /** How early its packets are written; see `Mp4Mending`. */
    readonly delay = 0,
  ) {}

  static async addedTo(
    output: Output,
    track: InputTrack,
    packets: EncodedPacket[],
    language?: string,
  ): Promise<TrackWriter> {
    const pictures = track.isVideoTrack() && (await track.getCodec());
    if (pictures) {
      const source = new EncodedVideoPacketSource(pictures);
      output.addVideoTrack(source, { rotation: await track.getRotation() });
      return new TrackWriter(source, reorderingIn(packets));
    }
    const sound = track.isAudioTrack() && (await track.getCodec());
    if (!sound) throw new Error(`its ${track.type} is in a format that is not supported`);
    const source = new EncodedAudioPacketSource(sound);
    output.addAudioTrack(source, { name: language });
    return new TrackWriter(source);
  }

  async write({ track, packets, start, end }: Cut, shift: number): Promise<void> {
    const config = (track.isVideoTrack() || track.isAudioTrack()) && (await track.getDecoderConfig());
    if (!config) throw new Error(`its ${track.type} cannot be read`);
    const first = (this.first ??= config);
    if (kindOf(config) !== kindOf(first))
      throw new Error(`its ${track.type} changes its format on the way, which one MP4 cannot hold`);
    const own =
      track.isVideoTrack() && config.description && new Uint8Array(config.description as ArrayBuffer);
    if (own) this.varies ||= !sameBytes(own, new Uint8Array(first.description as ArrayBuffer));
    // Segments may overlap by a frame, and a track's time may not run back.
    const overlap = packets[0]?.type === 'key' && start + shift <= this.latest ? this.end - start - shift : 0;
    for (const packet of packets) {
      // Pictures before the first key frame cannot be decoded.
      if (packet.type !== 'key' && this.latest === -Infinity) continue;
      const timestamp = Math.max(0, packet.timestamp + shift + overlap);
      const announces = own && this.varies && packet.type === 'key';
      const data = announces ? withParameterSets(packet.data, config.codec, own) : packet.data;
      await this.source.add(packet.clone({ timestamp: timestamp - this.delay, data }), {
        decoderConfig: first as never,
      });
      this.latest = Math.max(this.latest, timestamp);
    }
    this.end = Math.max(this.end, end + shift + overlap);
  }

  close(): void {
    this.source.close();
  }
}

/** How far pictures are shown ahead of their turn in decoding order, with room for deeper orders later on. */
function reorderingIn(packets: readonly EncodedPacket[]): number {
  const sorted = packets.map(({ timestamp }) => timestamp).sort((a, b) => a - b);
  let [key, reordered, beforeKey] = [-Infinity, 0, 0];
  for (const [index, { timestamp, type }] of packets.entries()) {
    if (type === 'key') key = timestamp;
    reordered = Math.max(reordered, (sorted[index] ?? 0) - timestamp);
    beforeKey = Math.max(beforeKey, key - timestamp);
  }
  return 2 * (reordered + beforeKey);
}

function kindOf(config: VideoDecoderConfig | AudioDecoderConfig): string {
  const sound = 'sampleRate' in config ? [config.sampleRate, config.numberOfChannels] : [];
  return [config.codec.slice(0, 3), ...sound].join();
}

import {
  EncodedAudioPacketSource,
  EncodedVideoPacketSource,
  type AudioCodec,
  type EncodedPacket,
  type Output,
  type VideoCodec,
} from 'mediabunny';
import { withParameterSets } from '../../../formats/media/parameter-sets';
import { sameBytes } from '../../../lib/bytes';
import type { Cut } from './cuts';

/** One track of the file. It has one description, where segments may each bring their own. */
export class TrackWriter {
  private readonly source: EncodedVideoPacketSource | EncodedAudioPacketSource;
  private readonly first: Cut['config'];
  private end = 0;
  private latest = -Infinity;
  /** Some segment's description has differed from the first. */
  private varies = false;
  private isClosed = false;

  constructor(
    output: Output,
    { codec, config, rotation }: Cut,
    language: string | undefined,
    /** How early its packets are written; see `Mp4Mending`. */
    private readonly delay: number,
  ) {
    this.first = config;
    if ('sampleRate' in config) {
      this.source = new EncodedAudioPacketSource(codec as AudioCodec);
      const languageCode = language && /^[a-z]{3}$/.test(language) ? language : undefined;
      output.addAudioTrack(this.source, { name: language, languageCode });
    } else {
      this.source = new EncodedVideoPacketSource(codec as VideoCodec);
      output.addVideoTrack(this.source, { rotation });
    }
  }

  /** `timeOf` gives a packet's time in the file, or nothing for one that belongs in another. */
  async write(
    { config, packets }: Cut,
    timeOf: (packet: EncodedPacket) => number | undefined,
  ): Promise<void> {
    const { first } = this;
    const own =
      !('sampleRate' in config) && config.description && new Uint8Array(config.description as ArrayBuffer);
    if (own) this.varies ||= !sameBytes(own, new Uint8Array(first.description as ArrayBuffer));
    const timed = packets.flatMap((packet) => {
      const time = timeOf(packet);
      return time === undefined ? [] : { packet, time };
    });
    const start = timed.reduce((earliest, { time }) => Math.min(earliest, time), Infinity);
    // Segments may overlap by a frame, and a track's time may not run back.
    const overlap = timed[0]?.packet.type === 'key' && start <= this.latest ? this.end - start : 0;
    for (const { packet, time } of timed) {
      // Pictures before the first key frame cannot be decoded.
      if (packet.type !== 'key' && this.latest === -Infinity) continue;
      const timestamp = Math.max(0, time + overlap);
      const announces = own && this.varies && packet.type === 'key';
      const data = announces ? withParameterSets(packet.data, config.codec, own) : packet.data;
      await this.source.add(packet.clone({ timestamp: timestamp - this.delay, data }), {
        decoderConfig: first as never,
      });
      this.latest = Math.max(this.latest, timestamp);
      this.end = Math.max(this.end, timestamp + packet.duration);
    }
  }

  /** The muxer holds back the other tracks for as long as this one may bring more. */
  close(): void {
    if (!this.isClosed) this.source.close();
    this.isClosed = true;
  }
}

/** How far pictures are shown ahead of their turn in decoding order, with room for deeper orders later on. */
export function reorderingIn(packets: readonly EncodedPacket[]): number {
  const sorted = packets.map(({ timestamp }) => timestamp).sort((a, b) => a - b);
  let [key, reordered, beforeKey] = [-Infinity, 0, 0];
  for (const [index, { timestamp, type }] of packets.entries()) {
    if (type === 'key') key = timestamp;
    reordered = Math.max(reordered, (sorted[index] ?? 0) - timestamp);
    beforeKey = Math.max(beforeKey, key - timestamp);
  }
  return 2 * (reordered + beforeKey);
}

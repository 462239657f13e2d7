// Takes a segment apart into each stream's packets.
import {
  ADTS,
  BufferSource,
  EncodedPacket,
  EncodedPacketSink,
  Input,
  MATROSKA,
  MP3,
  MP4,
  MPEG_TS,
  WEBM,
  type InputTrack,
  type MediaCodec,
  type Rotation,
} from 'mediabunny';
import { mediaIn, spanOf } from '../../../formats/media/segment-span';
import { framesIn, taggedStartOf } from '../../../formats/media/sound-frames';
import { tablesIn } from '../../../formats/media/transport-stream';
import { webmFileOf } from '../../../formats/media/webm';
import { joinBytes, type Bytes } from '../../../lib/bytes';
import { groupBy } from '../../../lib/group-by';
import type { StreamFormat } from '../../../model/jobs/survey';

/** One stream's packets from one segment. */
export interface Cut {
  codec: MediaCodec;
  config: VideoDecoderConfig | AudioDecoderConfig;
  rotation?: Rotation;
  packets: EncodedPacket[];
}

/** Reads the segments of one stretch, of which later ones may lack the tables and parameters that the first has. */
export class Cutter {
  private init?: { bytes?: Bytes; input: Input };
  private tables?: Bytes;

  constructor(private readonly declared: readonly StreamFormat[]) {}

  /** By the ids of the streams, for those of `ids` that have something in it. */
  async cutsOf(segment: Bytes, init: Bytes | undefined, ids: number[]): Promise<Map<number, Cut>> {
    const { container, bytes = segment } = mediaIn(segment) ?? {};
    if (container === 'bare') return new Map([[ids[0] ?? 0, await bareCutOf(bytes)]]);
    let input: Input;
    if (container === 'webm') input = inputOf(webmFileOf(bytes, init));
    else if (container === 'ts') {
      const own = tablesIn(bytes)?.packets;
      this.tables = own ?? this.tables ?? (init && tablesIn(init)?.packets);
      input = inputOf(own || !this.tables ? bytes : joinBytes([this.tables, bytes]), this.init?.input);
      this.init ??= { input };
    } else {
      if (init !== this.init?.bytes) this.init = init && { bytes: init, input: inputOf(init) };
      input = inputOf(bytes, this.init?.input);
    }
    let span: ReturnType<typeof spanOf> | undefined;
    const present = (): StreamFormat[] => {
      span ??= spanOf(segment, init);
      return typeof span === 'object' ? span.streams.filter(({ timing }) => timing) : [];
    };
    const tracks = await input.getTracks();
    const cuts = new Map<number, Cut>();
    for (const [type, own] of groupBy(tracks, (track) => track.type)) {
      // mediabunny tells streams apart only by their order, and leaves out those that an MPEG-TS segment lacks.
      const declared = this.declared.filter((stream) => stream.type === type);
      const streams =
        declared.length === own.length ? declared : present().filter((stream) => stream.type === type);
      for (const [index, { id }] of streams.entries()) {
        const cut = ids.includes(id) && own[index] && (await cutOf(own[index]));
        if (cut) cuts.set(id, cut);
      }
    }
    if (cuts.size < ids.length && present().some(({ id }) => ids.includes(id) && !cuts.has(id)))
      throw new Error('its pictures or sound cannot be read');
    return cuts;
  }
}

async function cutOf(track: InputTrack): Promise<Cut | undefined> {
  if (!track.isVideoTrack() && !track.isAudioTrack()) return undefined;
  const packets: EncodedPacket[] = [];
  const sink = new EncodedPacketSink(track);
  for (let packet = await sink.getFirstPacket(); packet; packet = await sink.getNextPacket(packet))
    packets.push(packet);
  if (packets.length === 0) return undefined;
  const [codec, config] = [await track.getCodec(), await track.getDecoderConfig()];
  const rotation = track.isVideoTrack() ? await track.getRotation() : undefined;
  return codec && config ? { codec, config, rotation, packets } : undefined;
}

/** mediabunny reads no bare AC-3, whose frames are its packets as they stand. */
async function bareCutOf(bytes: Bytes): Promise<Cut> {
  const { frames, end } = framesIn(bytes);
  const start = taggedStartOf(bytes) ?? 0;
  const { codec, rate = 0, channels = 0, samples = 0, at } = frames[0] ?? {};
  if (codec === 'ac3' || codec === 'eac3') {
    const duration = samples / rate;
    const packets = frames
      .filter((frame) => frame.samples > 0)
      .map((frame, index, all) => {
        const data = bytes.subarray(frame.at, all[index + 1]?.at ?? end);
        return new EncodedPacket(data, 'key', start + index * duration, duration);
      });
    const config = { codec: codec === 'ac3' ? 'ac-3' : 'ec-3', sampleRate: rate, numberOfChannels: channels };
    return { codec, config, packets };
  }
  const [track] = await inputOf(bytes.subarray(at, end)).getTracks();
  const cut = track && (await cutOf(track));
  if (!cut) throw new Error('its sound cannot be read');
  return {
    ...cut,
    packets: cut.packets.map((packet) => packet.clone({ timestamp: packet.timestamp + start })),
  };
}

function inputOf(bytes: Bytes, initInput?: Input): Input {
  const formats = [MPEG_TS, MP4, WEBM, MATROSKA, ADTS, MP3];
  return new Input({ source: new BufferSource(bytes), formats, initInput });
}

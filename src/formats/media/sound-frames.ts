// Sound without a container: frames of AAC (ADTS), MPEG audio, AC-3 or E-AC-3, one after another.
import type { Bytes } from '../../lib/bytes';
import { textAt, viewOf } from './mp4-boxes';
import { TICKS } from './span';

export interface SoundFrame {
  codec: 'aac' | 'mp2' | 'mp3' | 'ac3' | 'eac3';
  at: number;
  size: number;
  rate: number;
  channels: number;
  /** None where it only adds channels to the frame before it. */
  samples: number;
}

type Header = Omit<SoundFrame, 'at'>;

const HEADER_BYTES = 8;
const AAC_RATES = [96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350];
const MPEG_KBITS = {
  layer2: [0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
  layer3: [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
  lowRate: [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
};
const AC3_KBITS = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 448, 512, 576, 640];
const AC3_RATES = [48000, 44100, 32000];
const AC3_CHANNELS = [2, 1, 2, 3, 3, 4, 4, 5];

/** The frames from the start on, past any ID3 tags. `end` is beyond the bytes where the last one is cut. */
export function framesIn(bytes: Bytes): { frames: SoundFrame[]; end: number } {
  const view = viewOf(bytes);
  const frames: SoundFrame[] = [];
  for (let at = 0; ;) {
    at = afterTags(bytes, at);
    const header = at + HEADER_BYTES <= bytes.length ? headerAt(view, at) : undefined;
    if (!header || !(header.size >= 7 && header.rate > 0)) return { frames, end: at };
    frames.push({ ...header, at });
    at += header.size;
  }
}

/** Where a segment of bare sound starts, from the ID3 tag before it (RFC 8216, section 3.4). */
export function taggedStartOf(bytes: Bytes): number | undefined {
  const owner = 'com.apple.streaming.transportStreamTimestamp\0';
  const at = textAt(bytes, 0, afterTags(bytes, 0)).indexOf(owner);
  return at < 0 ? undefined : Number(viewOf(bytes).getBigUint64(at + owner.length)) / TICKS;
}

export function afterTags(bytes: Bytes, from: number): number {
  let at = from;
  while (bytes[at] === 0x49 && textAt(bytes, at, 3) === 'ID3')
    at += 10 + bytes.subarray(at + 6, at + 10).reduce((size, byte) => size * 128 + byte, 0);
  return at;
}

function headerAt(view: DataView, at: number): Header | undefined {
  const sync = view.getUint16(at);
  if (sync === 0x0b77) return view.getUint8(at + 5) >> 3 > 10 ? eac3At(view, at) : ac3At(view, at);
  if ((sync & 0xfff6) === 0xfff0) return aacAt(view, at);
  return sync >= 0xffe0 ? mpegOf(view.getUint32(at)) : undefined;
}

function aacAt(view: DataView, at: number): Header {
  return {
    codec: 'aac',
    size: (view.getUint32(at + 2) >> 5) & 0x1fff,
    rate: AAC_RATES[(view.getUint8(at + 2) >> 2) & 15] ?? 0,
    channels: (view.getUint16(at + 2) >> 6) & 7,
    samples: 1024 * ((view.getUint8(at + 6) & 3) + 1),
  };
}

function mpegOf(word: number): Header | undefined {
  const [version, layer] = [(word >> 19) & 3, 4 - ((word >> 17) & 3)];
  if (layer !== 2 && layer !== 3) return undefined;
  const table = version < 3 ? MPEG_KBITS.lowRate : layer === 2 ? MPEG_KBITS.layer2 : MPEG_KBITS.layer3;
  const rate = ([44100, 48000, 32000][(word >> 10) & 3] ?? 0) / ([4, Infinity, 2, 1][version] ?? 1);
  const samples = layer === 3 && version < 3 ? 576 : 1152;
  const size = Math.floor((samples * 125 * (table[(word >> 12) & 15] ?? 0)) / rate) + ((word >> 9) & 1);
  return { codec: `mp${layer}`, size, rate, channels: ((word >> 6) & 3) === 3 ? 1 : 2, samples };
}

function ac3At(view: DataView, at: number): Header {
  const code = view.getUint8(at + 4);
  const rate = AC3_RATES[code >> 6] ?? 0;
  const words = Math.floor(((AC3_KBITS[(code & 63) >> 1] ?? 0) * 96_000) / rate);
  const bits = view.getUint16(at + 6);
  const mode = bits >> 13;
  const mixLevels = Number(mode > 1 && mode % 2 === 1) + Number(mode >= 4) + Number(mode === 2);
  const channels = (AC3_CHANNELS[mode] ?? 0) + ((bits >> (12 - 2 * mixLevels)) & 1);
  return { codec: 'ac3', size: 2 * (words + (rate === 44100 ? code & 1 : 0)), rate, channels, samples: 1536 };
}

function eac3At(view: DataView, at: number): Header {
  const [word, code] = [view.getUint16(at + 2), view.getUint8(at + 4)];
  const [rateCode, second] = [code >> 6, (code >> 4) & 3];
  const isDependent = word >> 14 === 1 || (word >> 11) & 7;
  return {
    codec: 'eac3',
    size: 2 * ((word & 0x7ff) + 1),
    rate: AC3_RATES[rateCode] ?? (AC3_RATES[second] ?? 0) / 2,
    channels: (AC3_CHANNELS[(code >> 1) & 7] ?? 0) + (code & 1),
    samples: isDependent ? 0 : 256 * (rateCode === 3 || second === 3 ? 6 : second + 1),
  };
}

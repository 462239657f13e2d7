import { TICKS, timeBetween } from './segment-span';

export interface SubtitleSegment {
  text: string;
  /** The timestamp at which its stretch of the video starts, and where that is in the saved file. */
  mediaStart: number;
  at: number;
}

const TIME = /(?:(\d+):)?(\d\d):(\d\d\.\d+)/g;

/** One WebVTT file from a track's segments. A cue that spans segments stands in each, and is kept once. */
export function joinSubtitles(segments: readonly SubtitleSegment[]): string {
  const blocks = new Set<string>();
  for (const { text, mediaStart, at } of segments) {
    const [header = '', ...rest] = text.replace(/\r\n?/g, '\n').split(/\n{2,}/);
    const ticks = /MPEGTS:(\d+)/.exec(header)?.[1];
    const local = secondsIn(/LOCAL:([\d:.]+)/.exec(header)?.[1] ?? '0');
    const shift = ticks ? at + timeBetween(mediaStart, Number(ticks) / TICKS - local) : 0;
    for (const block of rest) {
      const lines = block.trim().split('\n');
      const shifted = (line: string): string => line.replace(TIME, (time) => timeOf(secondsIn(time) + shift));
      if (lines[0]) blocks.add(lines.map((line) => (line.includes('-->') ? shifted(line) : line)).join('\n'));
    }
  }
  return `${['WEBVTT', ...blocks].join('\n\n')}\n`;
}

function secondsIn(time: string): number {
  return time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
}

function timeOf(seconds: number): string {
  const ms = Math.max(0, Math.round(seconds * 1000));
  const hours = String(Math.floor(ms / 3_600_000)).padStart(2, '0');
  return hours + new Date(ms % 3_600_000).toISOString().slice(13, 23);
}

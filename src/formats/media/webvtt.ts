import type { Range } from '../../lib/range';
import { TICKS, timeBetween } from './span';

export interface SubtitleSegment {
  text: string;
  /** The timestamp at which its stretch of the video starts, and where that is in the whole video. */
  mediaStart: number;
  at: number;
  /** Its times are the stretch's timestamps. Without this or a map in its header, they count from the video's start. */
  sharesClock?: boolean;
}

const TIME = /(?:(\d+):)?(\d\d):(\d\d\.\d+)/g;

/**
 * One WebVTT file from a track's segments, for the time `within` the video. A cue that spans segments stands in each,
 * and is kept once.
 */
export function joinSubtitles(segments: readonly SubtitleSegment[], within: Range): string {
  const blocks = new Set<string>();
  for (const { text, mediaStart, at, sharesClock } of segments) {
    const [header = '', ...rest] = text.replace(/\r\n?/g, '\n').split(/\n{2,}/);
    const ticks = /MPEGTS:(\d+)/.exec(header)?.[1];
    const local = secondsIn(/LOCAL:([\d:.]+)/.exec(header)?.[1] ?? '0');
    const unmapped = sharesClock ? at - mediaStart : 0;
    const shift = ticks ? at + timeBetween(mediaStart, Number(ticks) / TICKS - local) : unmapped;
    for (const block of rest) {
      const times = /.*-->.*/.exec(block)?.[0] ?? '';
      const [start = within.start, end = Infinity] = (times.match(TIME) ?? []).map(
        (time) => secondsIn(time) + shift,
      );
      const shifted = times.replace(TIME, (time) => timeOf(secondsIn(time) + shift - within.start));
      if (block.trim() && end > within.start && start < within.end)
        blocks.add(block.replace(times, () => shifted).trim());
    }
  }
  return `${['WEBVTT', ...blocks].join('\n\n')}\n`;
}

function secondsIn(time: string): number {
  return time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
}

export function timeOf(seconds: number): string {
  const ms = Math.max(0, Math.round(seconds * 1000));
  const hours = String(Math.floor(ms / 3_600_000)).padStart(2, '0');
  return hours + new Date(ms % 3_600_000).toISOString().slice(13, 23);
}

// Subtitles in any of the forms that streams use, as WebVTT.
import { DomUtils } from 'htmlparser2';
import { joinBytes, type Bytes } from '../../lib/bytes';
import { parseXml } from '../web/markup';
import { boxesAt } from './mp4-boxes';
import { beginsWithBox, formatOf, samplesOf, scaleOf } from './mp4-fragments';
import { timeOf } from './webvtt';

interface Cue {
  start: number;
  end: number;
  text: string;
  settings?: string;
}

type Node = ReturnType<typeof parseXml>['children'][number];

const textOf = (bytes?: Bytes): string => new TextDecoder().decode(bytes);

/** Undefined for what is none of WebVTT, TTML, and either of them in MP4. */
export function webVttOf(bytes: Bytes, init?: Bytes): string | undefined {
  try {
    const text = beginsWithBox(bytes) ? undefined : textOf(init) + textOf(bytes);
    if (text !== undefined && /^\s*(WEBVTT|$)/.test(text)) return text;
    const cues = text === undefined ? cuesInMp4(bytes, init ?? bytes) : cuesInTtml(text);
    const blocks = cues?.map(({ start, end, text, settings = '' }) => {
      const times = `${timeOf(start)} --> ${timeOf(end)} ${settings}`.trim();
      return `${times}\n${text.trim().replace(/\s*\n\s*/g, '\n')}`;
    });
    return blocks && ['WEBVTT', ...blocks].join('\n\n');
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function cuesInMp4(bytes: Bytes, init: Bytes): Cue[] | undefined {
  const [trak] = boxesAt(init, 'moov', 'trak');
  const codec = trak && formatOf(trak).codec;
  if (!trak || (codec !== 'wvtt' && codec !== 'stpp')) return undefined;
  const data = joinBytes(boxesAt(bytes, 'mdat'));
  const scale = scaleOf(trak);
  let at = 0;
  return samplesOf(bytes, init, trak).flatMap(({ shown, ticks, size }): Cue[] => {
    const sample = data.subarray(at, (at += size));
    if (codec === 'stpp') return cuesInTtml(textOf(sample)) ?? [];
    return boxesAt(sample, 'vttc').map((cue) => ({
      start: shown / scale,
      end: (shown + ticks) / scale,
      text: textOf(boxesAt(cue, 'payl')[0]),
      settings: textOf(boxesAt(cue, 'sttg')[0]),
    }));
  });
}

function cuesInTtml(xml: string): Cue[] | undefined {
  const named = (name: string, nodes: Node[]): ReturnType<typeof DomUtils.findAll> =>
    DomUtils.findAll((element) => element.name.replace(/.*:/, '') === name, nodes);
  const [root] = named('tt', parseXml(xml).children);
  if (!root) return undefined;
  const frame = 1 / (Number(root.attribs['ttp:frameRate']) || 30);
  const tick = 1 / (Number(root.attribs['ttp:tickRate']) || 1);
  const units: Partial<Record<string, number>> = { h: 3600, m: 60, s: 1, ms: 0.001, f: frame, t: tick };
  const secondsIn = (time = '0s'): number => {
    const [hours = 0, minutes = 0, seconds = 0, frames = 0] = time.split(':').map(parseFloat);
    const unit = units[time.replace(/^[\d.]+/, '')];
    return unit ? hours * unit : hours * 3600 + minutes * 60 + seconds + frames * frame;
  };
  return named('p', root.children).flatMap((paragraph) => {
    const timed = [paragraph, ...named('span', paragraph.children), paragraph.parent as typeof paragraph];
    const { begin, end, dur } = timed.find(({ attribs }) => attribs.end ?? attribs.dur)?.attribs ?? {};
    const start = secondsIn(begin);
    const cue = { start, end: end ? secondsIn(end) : start + secondsIn(dur), text: linesIn(paragraph) };
    return cue.end > start ? [cue] : [];
  });
}

function linesIn(node: Node): string {
  if ('name' in node && /(^|:)br$/.test(node.name)) return '\n';
  if ('children' in node) return node.children.map(linesIn).join('');
  const escapes = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
  return DomUtils.textContent(node)
    .replace(/\s+/g, ' ')
    .replace(/[&<>]/g, (sign) => escapes[sign as keyof typeof escapes]);
}

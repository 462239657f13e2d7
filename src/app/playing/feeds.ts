import { BufferSource, Input, MP4, WEBM } from 'mediabunny';
import { isWebm, webmFileOf } from '../../formats/media/webm';
import type { Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { Segment } from '../../model/jobs/playlist';
import type { Feed } from '../interface/playing';

/** `init` is the track's first init segment. Subtitles need none. */
export async function feedOf(
  track: number,
  segments: Segment[],
  times: Range[],
  init?: Bytes,
): Promise<Pick<Feed, 'type' | 'segments'>> {
  const periodStarts = new Map<number | undefined, number>();
  const initPaths = new Map<string, string>();
  return {
    type: init ? await typeOf(init) : '',
    segments: times.map((time, number) => {
      const segment = segments[number];
      if (!segment) return { ...time, shift: 0 };
      const { period, offset = 0 } = segment;
      const [path, initName] = [`${track}/${number}`, JSON.stringify(segment.init)];
      if (!periodStarts.has(period)) periodStarts.set(period, time.start);
      if (segment.init && !initPaths.has(initName)) initPaths.set(initName, `${path}/init`);
      return { ...time, path, init: initPaths.get(initName), shift: periodStarts.get(period)! - offset };
    }),
  };
}

function typeOf(init: Bytes): Promise<string> {
  const file = isWebm(init) ? webmFileOf(new Uint8Array(), init) : init;
  return new Input({ source: new BufferSource(file), formats: [WEBM, MP4] }).getMimeType();
}

// A DASH file whose segments are listed in an index within it.
import type { JobEngine } from '../../engine/job-engine';
import type { DashSegment } from '../../formats/media/dash';
import { refusal } from '../../formats/media/hls';
import { indexedInMp4 } from '../../formats/media/mp4-fragments';
import { indexedInWebm, isWebm } from '../../formats/media/webm';
import { joinBytes, MiB, type Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { JobLink } from '../../model/jobs/group';
import { VIDEO_LIMITS, type Segment } from '../../model/jobs/playlist';

/** The file's segments. Where its index lists none, it is one segment itself. */
export async function segmentsIn(
  { index, ...file }: DashSegment,
  engine: JobEngine,
  linkOf: (url: string) => JobLink,
  signal: AbortSignal,
): Promise<Segment[]> {
  if (!index || !file.init) return [file];
  const read = (url: string, range: Range = { start: 0, end: MiB }): Promise<Bytes> =>
    engine.request({ ...linkOf(url), range, signal }, async (reply) => {
      if (range.end - range.start > VIDEO_LIMITS.playlistMiB * MiB) throw refusal('too-long');
      const parts: Bytes[] = [];
      // A host without ranges sends the file from its start.
      let at = reply.status === 200 ? 0 : range.start;
      for (let part; at < range.end && (part = await reply.read()); at += part.length)
        if (at + part.length > range.start)
          parts.push(part.slice(Math.max(0, range.start - at), range.end - at));
      return joinBytes(parts);
    });
  const [bytes, init] = await Promise.all([read(file.url, index), read(file.init.url, file.init.range)]);
  try {
    const listed = isWebm(init)
      ? indexedInWebm(bytes, init, { cuesAt: index.start, seconds: file.seconds })
      : indexedInMp4(bytes, index.start);
    if (listed.length === 0) return [{ ...file, init: undefined }];
    return listed.map((own, place) => ({
      ...file,
      ...own,
      discontinuity: file.discontinuity && place === 0,
    }));
  } catch (error) {
    throw error instanceof RangeError
      ? refusal('malformed', 'the index of one of its files cannot be read')
      : error;
  }
}

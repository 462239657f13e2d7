// A video's segments behind playlists of their own. The paths are `TRACK`, `TRACK/INDEX` and `TRACK/INDEX/init`.
import { readWaiting } from '../../engine/read/waiting';
import { storedPlaylists } from '../../formats/media/stored-playlists';
import { bytesOf, type ReadFile } from '../../formats/media/segment-bytes';
import { webVttOf } from '../../formats/media/subtitles';
import { isWebm } from '../../formats/media/webm';
import { joinBytes, type Bytes } from '../../lib/bytes';
import { gapsIn, unionOf, type Range } from '../../lib/range';
import { isWhole, type Download } from '../../model/download';
import type { Member } from '../../model/jobs/group';
import { filesNeededBy, tracksOf, type Resource, type Segment } from '../../model/jobs/playlist';
import type { Video } from '../../model/jobs/video';
import { ChangedError, DamagedError } from '../../model/read-errors';
import type { StoredStream } from '../interface/playing';
import type { ServePorts } from './serve';

export interface StreamPorts extends Omit<ServePorts, 'by'> {
  /** The records of the video's downloads, kept current. */
  files: ReadonlyMap<string, Download | undefined>;
  newReader(): string;
}

const WHOLE_FILE: Range = { start: 0, end: Number.MAX_SAFE_INTEGER };
const encoded = (text: string): Bytes => new TextEncoder().encode(text);

export function storedStream(ports: StreamPorts, video: Video, members: Member[]): StoredStream {
  const tracks = tracksOf(members);
  const { index, playlists, times } = storedPlaylists(video, tracks);

  function holds({ url, range, ...segment }: Segment): boolean {
    const has = (key: string): boolean => {
      const file = ports.files.get(key);
      return !!file && (isWhole(file) || (key === url && !!range && !gapsIn(file.stored, range).length));
    };
    return filesNeededBy({ ...segment, url }).every(has);
  }

  return {
    index: 'index',
    async load(path, signal) {
      if (path === 'index') return encoded(index);
      const [track = '', number, part] = path.split('/');
      if (number === undefined) return encoded(playlists[Number(track)] ?? '');
      const segment = tracks[Number(track)]?.[Number(number)];
      const read = async (resource?: Resource): Promise<Bytes> => {
        const bytes = resource && (await bytesOf(resource, readerOf(ports, signal)));
        if (!bytes) throw new Error('The segment is missing, or does not fit its key');
        return bytes;
      };
      if (video.tracks[Number(track)]?.kind !== 'subtitles') return read(part ? segment?.init : segment);
      // The video goes on without the subtitles that its host lacks.
      const text = await Promise.all([read(segment), segment?.init && read(segment.init)]).then(
        ([bytes, init]) => webVttOf(bytes, init),
        () => undefined,
      );
      return encoded(text || 'WEBVTT\n');
    },
    async feeds(signal) {
      const inits = await Promise.all(
        video.tracks.map(({ kind }, track) => {
          const init = tracks[track]?.find(Boolean)?.init;
          return init && kind !== 'subtitles' ? bytesOf(init, readerOf(ports, signal)) : undefined;
        }),
      );
      if (!inits.some((init) => init && isWebm(init))) return undefined;
      const { feedOf } = await import('./feeds');
      const feeds = video.tracks.map(async ({ kind, language }, track) => ({
        kind,
        language,
        ...(await feedOf(track, tracks[track] ?? [], times[track] ?? [], inits[track])),
      }));
      return (await Promise.all(feeds)).filter(({ segments }) => segments.length > 0);
    },
    stored() {
      const missing = video.tracks.flatMap(({ kind }, track) =>
        (kind === 'subtitles' ? [] : (times[track] ?? [])).filter((_, number) => {
          const segment = tracks[track]?.[number];
          return !segment || !holds(segment);
        }),
      );
      return gapsIn(unionOf(missing), { start: 0, end: video.seconds });
    },
  };
}

function readerOf({ commands, newReader, ...ports }: StreamPorts, signal: AbortSignal): ReadFile {
  return async (key, range = WHOLE_FILE) => {
    const [download] = await ports.storage.downloads([key]);
    if (!download) throw new ChangedError();
    const by = newReader();
    const isAsked = !isWhole(download) && gapsIn(download.stored, range).length > 0;
    if (isAsked) await commands.askRanges({ key, by, ranges: [range] });
    try {
      const parts: Bytes[] = [];
      for await (const part of readWaiting({ ...ports, signal }, download, range)) parts.push(part);
      return joinBytes(parts);
    } catch (error) {
      if (error instanceof DamagedError) await commands.damaged(error.chunk);
      else if (isAsked) await commands.askRanges({ key, by, ranges: [] });
      throw error;
    }
  };
}

import { safeName, splitExtension } from '../../../formats/files/file-name';
import { DistinctPaths } from '../../../formats/files/paths';
import { bytesOf, type ReadFile } from '../../../formats/media/segment-bytes';
import { mediaIn, spanOf } from '../../../formats/media/segment-span';
import type { Span } from '../../../formats/media/span';
import { webVttOf } from '../../../formats/media/subtitles';
import { joinSubtitles, type SubtitleSegment } from '../../../formats/media/webvtt';
import type { Bytes } from '../../../lib/bytes';
import { groupBy } from '../../../lib/group-by';
import { isWhole, type Download } from '../../../model/download';
import type { VideoGroup } from '../../../model/jobs/group';
import { filesNeededBy, tracksOf, type Segment } from '../../../model/jobs/playlist';
import type { Survey } from '../../../model/jobs/survey';
import { readBytes } from '../../../engine/read/read';
import type { StorageReader } from '../../../storage/storage';
import { idOf, type Entry } from '../../entries/entry';
import { layoutOf, type Layout, type VideoFile } from '../layout';
import { surveyOf } from '../survey';
import { muxedOf } from './mux';
import { segmentsOf, type Source } from './piece-reader';

/** The video's files, each part followed by its subtitles. Segments that have yet to pass their check do not count as saved. */
export async function* videoEntries(
  storage: StorageReader,
  { id, name, status, video }: VideoGroup,
  prefix: string,
): AsyncGenerator<Entry> {
  const members = await storage.members(id);
  const stored = await storage.downloads([...new Set(members.map(({ key }) => key))]);
  const files = new Map(stored.flatMap((download) => (download ? [[download.key, download]] : [])));
  const read: ReadFile = (key, range) => readBytes(storage, files.get(key) as Download, range);
  const segments = tracksOf(members);
  const tracks = video.tracks.map((track, index) => ({ ...track, segments: segments[index] ?? [] }));
  const source = { tracks, read };
  const layout = layoutOf(video.survey ?? (await surveyNow(video.tracks, segments, read)));
  const isStored = (segment: Segment): boolean =>
    filesNeededBy(segment).every((key) => files.has(key) && isWhole(files.get(key) as Download));

  const version = [...files.values()].map(idOf).join();
  const paths = new DistinctPaths();
  for (const own of groupBy(layout.files, ({ scenes }) => scenes.start).values()) {
    const given: string[] = [];
    for (const file of own) {
      const path = paths.claim(`${prefix}${splitExtension(name)[0]}${file.suffix}.${file.extension}`);
      const standsForAll = status.state === 'complete' && file === layout.files[0];
      yield {
        alone: true,
        onWritten: (written) => void given.push(written),
        holds: standsForAll
          ? [...files.values()].map((download) => ({ download, path: name, group: id }))
          : [],
        path,
        id: version,
        read: () => (file.muxed ? muxedOf : joinedOf)(source, file),
      };
      if (!given[0]) given.push(path);
    }
    // Players find subtitles by the video's name, which may have been taken.
    const [stem] = splitExtension(given[0] as string);
    for (const { kind, language = 'subtitles', segments } of tracks) {
      const texts = kind === 'subtitles' ? await textsOf(segments, isStored, source, layout) : [];
      if (texts.length === 0) continue;
      const bytes = new TextEncoder().encode(joinSubtitles(texts, windowOf(own[0] as VideoFile, layout)));
      const path = paths.claim(`${stem}.${safeName(language)}.vtt`);
      yield {
        path,
        id: version,
        read: async function* () {
          yield bytes;
        },
      };
    }
  }
}

/** The last file also takes the cues that come after the video's end. */
function windowOf({ time }: VideoFile, { seconds }: Layout): VideoFile['time'] {
  return { start: time.start, end: time.end < seconds ? time.end : Infinity };
}

/** The segments one after another, for what no container of ours can hold unchanged. */
async function* joinedOf(source: Source, { pieces }: VideoFile): AsyncGenerator<Bytes> {
  let written: Bytes | undefined;
  for (const piece of pieces)
    for await (const { bytes, init } of segmentsOf(source, piece)) {
      if (init && init !== written) yield (written = init);
      yield mediaIn(bytes)?.bytes ?? bytes;
    }
}

async function textsOf(
  segments: Segment[],
  isStored: (segment: Segment) => boolean,
  { tracks, read }: Source,
  { pieces }: Layout,
): Promise<SubtitleSegment[]> {
  const scenes = pieces.filter(({ track }) => track === 0);
  const starts = scenes.filter(
    ({ stretch }, scene) => !scene || tracks[0]?.segments[stretch.segments[0]?.start ?? 0]?.discontinuity,
  );
  const texts: SubtitleSegment[] = [];
  let run = 0;
  for (const [index, segment] of segments.entries()) {
    if (segment?.discontinuity && index > 0) run++;
    if (!segment || !isStored(segment)) continue;
    const { period, offset = 0, init } = segment;
    const scene =
      period === undefined
        ? (starts[run] ?? starts[0])
        : scenes.find(({ stretch }) => stretch.period === period);
    const bytes = await bytesOf(segment, read);
    const text = bytes && webVttOf(bytes, init && (await bytesOf(init, read)));
    if (text === undefined || !scene) continue;
    const sharesClock = period !== undefined || mediaIn(bytes as Bytes)?.container === 'mp4';
    texts.push({
      text,
      sharesClock,
      mediaStart: (scene.stretch.start ?? 0) + offset,
      at: scene.placements[0]?.at ?? 0,
    });
  }
  return texts;
}

async function surveyNow(
  tracks: VideoGroup['video']['tracks'],
  segments: Segment[][],
  read: ReadFile,
): Promise<Survey> {
  const spans = tracks.map((): Span[] => []);
  for (const [track, { kind }] of tracks.entries())
    for (const segment of kind === 'subtitles' ? [] : (segments[track] ?? [])) {
      const bytes = await bytesOf(segment, read);
      const span = bytes && spanOf(bytes, segment.init && (await bytesOf(segment.init, read)));
      if (typeof span !== 'object') throw new Error('a segment is cut short, or does not fit its key');
      spans[track]?.push(span);
    }
  return surveyOf(tracks, segments, spans);
}

import { safeName, splitExtension } from '../../../formats/files/file-name';
import { bytesOf, type ReadFile } from '../../../formats/media/segment-bytes';
import { joinSubtitles, type SubtitleSegment } from '../../../formats/media/webvtt';
import type { Bytes } from '../../../lib/bytes';
import type { Download } from '../../../model/download';
import type { VideoGroup } from '../../../model/jobs/group';
import { runsOf, tracksOf, type Segment } from '../../../model/jobs/playlist';
import { readBytes } from '../../../engine/read/read';
import { idOf, type Entry } from '../../entries/entry';
import { mp4Of, type Playlist } from './mp4';
import { DistinctPaths } from '../../../formats/files/paths';
import type { StorageReader } from '../../../storage/storage';

interface Run {
  at: number;
  mediaStart: number;
}

/** The MP4 and then its subtitles. Segments that have yet to pass their check do not count as saved. */
export async function* videoEntries(
  storage: StorageReader,
  { id, name, status, video }: VideoGroup,
  prefix: string,
): AsyncGenerator<Entry> {
  const members = await storage.members(id);
  const stored = await storage.downloads([...new Set(members.map(({ key }) => key))]);
  const files = new Map(stored.flatMap((download) => (download ? [[download.key, download]] : [])));
  const read: ReadFile = (key, range) => readBytes(storage, files.get(key) as Download, range);
  const tracks = tracksOf(members).map((segments, index) => ({ ...video.tracks[index], segments }));
  const hasOwnSound = tracks.some(({ kind }) => kind === 'audio');
  const playlists = tracks.flatMap(({ kind, ...track }): Playlist[] => {
    if (kind === 'subtitles') return [];
    return [{ ...track, types: kind === 'audio' ? ['audio'] : hasOwnSound ? ['video'] : ['video', 'audio'] }];
  });

  const runs: Run[] = [];
  let given = prefix + name;
  const film: Entry = {
    alone: true,
    onWritten: (path) => void (given = path),
    holds:
      status.state === 'complete'
        ? [...files.values()].map((download) => ({ download, path: name, group: id }))
        : [],
    path: prefix + name,
    id: [...files.values()].map(idOf).join(),
    read() {
      runs.length = 0;
      return mp4Of(playlists, read, (at, mediaStart) => runs.push({ at, mediaStart }));
    },
  };
  yield film;
  // Players find subtitles by the video's name, which may have been taken.
  const [stem] = splitExtension(given);
  const paths = new DistinctPaths();
  for (const { kind, language = 'subtitles', segments } of tracks) {
    if (kind !== 'subtitles') continue;
    const path = paths.claim(`${stem}.${safeName(language)}.vtt`);
    yield { path, id: film.id, read: () => subtitlesOf(segments, runs, read) };
  }
}

async function* subtitlesOf(segments: Segment[], runs: Run[], read: ReadFile): AsyncGenerator<Bytes> {
  const texts: SubtitleSegment[] = [];
  for (const [index, run] of runsOf(segments).entries())
    for (const segment of run) {
      const text = new TextDecoder().decode(await bytesOf(segment, read));
      const header = segment.init ? new TextDecoder().decode(await bytesOf(segment.init, read)) : '';
      texts.push({ text: header + text, ...((runs[index] ?? runs[0]) as Run) });
    }
  yield new TextEncoder().encode(joinSubtitles(texts));
}

// HLS playlists for a video's tracks, whatever they came as. They name segments by number, and no host.
import type { Range } from '../../lib/range';
import { secondsOf, type Segment } from '../../model/jobs/playlist';
import type { Video } from '../../model/jobs/video';

interface StoredPlaylists {
  index: string;
  /** By track: its playlist, and the seconds that each of its segments takes up. */
  playlists: string[];
  times: Range[][];
}

export function storedPlaylists(video: Video, tracks: readonly (Segment[] | undefined)[]): StoredPlaylists {
  const times = video.tracks.map((_, track) => timesOf(tracks[track] ?? []));
  const playlists = video.tracks.map(({ kind }, track) =>
    playlistOf(track, tracks[track] ?? [], times[track] ?? [], kind === 'subtitles'),
  );
  const present = [...video.tracks.entries()].filter(([track]) => track > 0 && times[track]?.length);
  const groups = new Set<string>();
  const renditions = present.map(([track, { kind, language }]) => {
    const type = kind.toUpperCase();
    const name = language?.replace(/[^\p{L}\p{N} -]/gu, '') || kind;
    const isTaken = present.some(
      ([other, own]) => other < track && own.kind === kind && own.language === language,
    );
    const first = groups.has(type) ? '' : ',DEFAULT=YES';
    groups.add(type);
    const label = isTaken ? `${name} ${track}` : name;
    return `#EXT-X-MEDIA:TYPE=${type},GROUP-ID="${type}",NAME="${label}",LANGUAGE="${name}"${first},URI="${track}"`;
  });
  const stream = ['#EXT-X-STREAM-INF:BANDWIDTH=1', ...[...groups].map((type) => `${type}="${type}"`)];
  return { index: ['#EXTM3U', ...renditions, stream.join(), '0', ''].join('\n'), playlists, times };
}

/** A segment that was given up is taken to be as long as the others. */
function timesOf(segments: Segment[]): Range[] {
  const usual = secondsOf(segments) / segments.filter(Boolean).length;
  let end = 0;
  return Array.from(segments, (segment?: Segment) => ({
    start: end,
    end: (end += segment?.seconds ?? usual),
  }));
}

function playlistOf(track: number, segments: Segment[], times: Range[], isText: boolean): string {
  const longest = times.reduce((most, { start, end }) => Math.max(most, end - start), 1);
  const lines = ['#EXTM3U', '#EXT-X-VERSION:8', `#EXT-X-TARGETDURATION:${Math.ceil(longest)}`];
  let init: string | undefined;
  for (const [number, { start, end }] of times.entries()) {
    const segment = segments[number];
    if (number > 0 && segment?.discontinuity) lines.push('#EXT-X-DISCONTINUITY');
    if (!segment && !isText) lines.push('#EXT-X-GAP');
    if (segment?.init && !isText && JSON.stringify(segment.init) !== init) {
      init = JSON.stringify(segment.init);
      lines.push(`#EXT-X-MAP:URI="${track}/${number}/init"`);
    }
    lines.push(`#EXTINF:${(end - start).toFixed(6)},`, `${track}/${number}`);
  }
  return [...lines, '#EXT-X-ENDLIST', ''].join('\n');
}

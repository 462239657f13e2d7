import type { GroupOfParts } from '../../engine/job-engine';
import { safeName, splitExtension } from '../../formats/files/file-name';
import { percentDecoded } from '../../formats/links/percent';
import type { Download } from '../../model/download';
import type { Member, VideoGroup } from '../../model/jobs/group';
import { keyOf, looksRandom } from '../../model/link';
import { filesNeededBy, secondsOf, withFiles } from '../../model/jobs/playlist';
import { linkTo, type Track } from './playlists';

/** What packagers call a playlist or its folder, whatever the video is. */
const SAYS_NOTHING =
  /^(master|index|playlist|manifest|main|prog_index|chunklist.*|stream|hls|dash|vod|get|play|watch|)$/i;

export type VideoRow = Pick<VideoGroup, 'name' | 'order' | 'link'> &
  Pick<VideoGroup['video'], 'prefix' | 'hasChoices'>;

export function videoNameOf({ name, given }: Download, link: string): string {
  const folders = new URL(link).pathname.split('/').slice(0, -1).map(percentDecoded).reverse();
  const own = given.name && !/\.(mp4|m3u8?|mpd)$/i.test(name) ? name : splitExtension(name)[0];
  const telling = (stem: string): boolean => !SAYS_NOTHING.test(stem) && !looksRandom(stem);
  const stem = given.name || !SAYS_NOTHING.test(own) ? own : (folders.find(telling) ?? 'video');
  return safeName(`${stem.replace(/\.(mp4|isml?|smil)$/i, '')}.mp4`);
}

/** The group for these tracks. Its downloads are its own, since another row's bytes may be of another version. */
export function newVideo(
  id: string,
  { name, order, link, prefix, hasChoices }: VideoRow,
  choice: VideoGroup['selection'],
  tracks: readonly Track[],
  addedAt: number,
): GroupOfParts {
  const keyFor = (url: string): string => `${keyOf(url)}#video-${order}-${addedAt}`;
  const placed = tracks.flatMap(({ segments }, track) => {
    let at = 0;
    return segments.map((segment, index) => ({ track, index, segment, endsAt: (at += segment.seconds) }));
  });
  const files = new Map<string, GroupOfParts['files'][number]>();
  const members: Member[] = [];
  for (const { track, index, segment } of placed.sort((a, b) => a.endsAt - b.endsAt)) {
    for (const url of filesNeededBy(segment)) {
      const key = keyFor(url);
      if (files.has(key)) continue;
      // Sixteen bytes of a key can look like anything.
      const lenient = url === segment.key?.url || url === segment.init?.key?.url;
      files.set(key, { ...linkTo(url, link), key, lenient });
      if (url !== segment.url) members.push({ group: id, key, path: '' });
    }
    const place = { track, index, segment: withFiles(segment, keyFor) };
    members.push({ group: id, key: place.segment.url, path: `${track}/${index}`, place });
  }
  const video = {
    prefix,
    hasChoices,
    seconds: secondsOf(tracks[0]?.segments ?? []),
    tracks: tracks.map(({ segments, ...track }) => ({ ...track, segments: segments.length })),
  };
  const group: GroupOfParts['group'] = {
    id,
    kind: 'video',
    name,
    order,
    addedAt,
    link,
    selection: choice,
    status: { state: 'verifying' },
    video,
  };
  return { group, members, files: [...files.values()] };
}

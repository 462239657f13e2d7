import type { GroupOfParts } from '../../engine/job-engine';
import { safeName, splitExtension } from '../../formats/files/file-name';
import { isOwnName, isTelling, nameInAddress, stemOf } from '../../formats/web/video-names';
import type { Download } from '../../model/download';
import type { Member, VideoGroup } from '../../model/jobs/group';
import { keyOf } from '../../model/link';
import { filesNeededBy, secondsOf, withFiles } from '../../model/jobs/playlist';
import { linkTo, type Track } from './playlists';

export type VideoRow = Pick<VideoGroup, 'name' | 'order' | 'link'> &
  Pick<VideoGroup['video'], 'prefix' | 'hasChoices' | 'page' | 'quality'>;

export function videoNameOf({ name, given }: Download, link: string): string {
  const own = given.name && !/\.(mp4|m3u8?|mpd)$/i.test(name) ? name : splitExtension(name)[0];
  const title = given.page?.title && isTelling(given.page.title) ? stemOf(given.page.title) : undefined;
  const stem =
    given.name || isTelling(own) ? own : (title ?? (isOwnName(own) ? own : nameInAddress(link)) ?? 'video');
  return safeName(`${stem.replace(/\.(mp4|isml?|smil)$/i, '')}.mp4`);
}

/** The group for these tracks. Its downloads are its own, since another row's bytes may be of another version. */
export function newVideo(
  id: string,
  { name, order, link, prefix, hasChoices, page, quality }: VideoRow,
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
    page,
    quality,
    seconds: secondsOf(tracks[0]?.segments ?? []),
    tracks: tracks.map(({ kind, language, hasSound, notes, segments }) => ({
      kind,
      language,
      hasSound,
      notes,
      segments: segments.length,
    })),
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

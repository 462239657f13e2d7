// From a found video to the links that are asked for and added.
import type { FileSpec, SourcePage, Wish } from '../../model/download';
import { sourceFor, type Course, type FoundVideo, type VideoSource } from '../../model/jobs/found-video';
import type { JobLink } from '../../model/jobs/group';
import { keyOf, sameOrigin } from '../../model/link';
import { referrerFor } from '../../model/net/referrer';
import { stemOf } from './video-names';

/** The source as a player on `page` asks for it. What the user gave with `given` goes only to its origin. */
export function askedFrom(source: VideoSource, page: string, given: JobLink): VideoSource {
  const referer = referrerFor(source.url, page);
  const origin = source.isPlaylist && !sameOrigin(source.url, page) && new URL(page).origin;
  const own = sameOrigin(source.url, given.url) ? given.headers : undefined;
  const headers = { ...own, ...(referer && { referer }), ...(origin && { origin }) };
  return { ...source, headers, suppliedBy: given.suppliedBy ?? given.url };
}

/** The file to add for it, in the course's folder if it has one. None where it has no address. */
export function filesFor(
  { name, page, sources }: FoundVideo,
  wish: Wish,
  course?: SourcePage['course'],
): FileSpec[] {
  const source = sourceFor(sources, wish.height);
  if (!source) return [];
  const { url, headers, suppliedBy, extension, height } = source;
  const file = `${name}.${extension}`;
  const path = course && `${stemOf(course.name)}/${file}`;
  return [{ url, headers, suppliedBy, name: file, path, wish, page: { ...page, course, height } }];
}

export function filesOfCourse(
  { link, name, videos }: Course,
  picked: readonly FoundVideo[],
  wish: Wish,
): FileSpec[] {
  const missing = videos.filter(({ sources }) => sources.length === 0).length;
  return picked.flatMap((video) => filesFor(video, wish, { ...wish, url: keyOf(link.url), name, missing }));
}

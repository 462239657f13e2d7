// Collect with Video ticked takes what a page plays, wherever the page names it.
import { namesOf, readVideoPage } from '../../../formats/web/page-videos';
import { askedFrom, filesFor } from '../../../formats/web/video-files';
import { isTelling } from '../../../formats/web/video-names';
import type { FileSpec } from '../../../model/download';
import { hostOf } from '../../../model/link';
import { sourceFor } from '../../../model/jobs/found-video';
import type { Link } from '../../../model/jobs/reap-address';
import type { Reap, ReapOptions } from '../../../model/jobs/reap';

export function takesVideos({ purpose, types }: ReapOptions): boolean {
  return purpose === 'collect' && types.includes('video');
}

/** The best address of each of its videos, and its frames, whose players are named after this page. */
export function videoLinksIn(
  html: string,
  url: string,
  source: Link,
): Pick<Link, 'url' | 'title' | 'isPlaylist'>[] {
  const page = readVideoPage(html, url);
  const title = source.title && isTelling(source.title) ? source.title : page.title;
  // Beside a player, what a page only mentions is another form of its video, a preview, or the next one.
  const videos = page.videos.filter(({ place }) => place === page.videos[0]?.place || place === 'link');
  const names = namesOf(title, videos);
  return [
    ...videos.map(({ sources }, index) => {
      const { url, isPlaylist } = sourceFor(sources)!;
      return { url, title: names[index], isPlaylist };
    }),
    ...page.frames.map((frame) => ({ url: frame, title })),
  ];
}

/** A reap's playlists share one row, in the best quality. */
export function videoFilesOf(
  { start, headers }: Reap,
  { url, title = 'video', from = start }: Link,
): FileSpec[] {
  const source = askedFrom({ url, extension: 'mp4', isPlaylist: true }, from, { url: start, headers });
  return filesFor(
    { name: title, page: { url: from }, sources: [source] },
    {},
    { url: start, name: `Videos of ${hostOf(start)}` },
  );
}

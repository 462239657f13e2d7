import { refusalIn } from '../../engine/reply';
import { filesAmong, type FoundLink } from '../../formats/web/linked-files';
import { readVideoPage, videoLinksOf } from '../../formats/web/page-videos';
import type { WebPage } from '../../formats/web/web-page';
import { MiB } from '../../lib/bytes';
import type { Collection } from '../../model/jobs/listing';
import { referrerFor } from '../../model/net/referrer';
import { ProblemError } from '../../model/problem';
import { listFolder } from '../folders/web-folder';
import type { Handler, HandlerContext } from '../handler';
import { followPages } from './follow';
import { visit } from './read-page';

const MAX_PAGE = 20 * MiB;
const FRAMES_READ = 4;

/** What Pick files asks, in place of the link's own handler. */
export const pageFiles: Handler = {
  name: 'Web',
  schemes: ['http', 'https'],
  expand: (url, context) => listPage(url.href, context),
};

/** The tree of a folder, or the files that a page links to or embeds. */
export async function listPage(url: string, context: HandlerContext): Promise<Collection> {
  const connection = new AbortController();
  const trail = followPages({ url, signal: connection.signal }, context, MAX_PAGE);
  const { reply, page, pages } = await trail.finally(() => connection.abort());
  const folder = await listFolder(reply, page, context.send);
  if (folder) return folder;
  const found = filesAmong({ url, title: page?.title }, [
    ...pages.flatMap((each) => each.links()),
    ...(page ? await framedVideos(page, context) : []),
  ]);
  if (found.files.length > 0) return found;
  throw reply.status >= 400 && !page ? refusalIn(reply) : new ProblemError({ kind: 'no-linked-files' });
}

/** The videos of the players that the page shows in frames, named after the page. */
async function framedVideos({ html, url }: WebPage, { send }: HandlerContext): Promise<FoundLink[]> {
  const { title, frames } = readVideoPage(html, url);
  const videos = await Promise.all(
    frames.slice(0, FRAMES_READ).map(async (frame) => {
      const request = { url: frame, referrer: referrerFor(frame, url), signal: new AbortController().signal };
      const visited = await visit(request, send, MAX_PAGE).catch(() => undefined);
      visited?.close();
      const player = visited?.page;
      return player
        ? readVideoPage(player.html, player.url).videos.filter(({ place }) => place !== 'link')
        : [];
    }),
  );
  return videoLinksOf({ title, videos: videos.flat() });
}

import { refusalIn } from '../../engine/reply';
import { filesAmong } from '../../formats/web/linked-files';
import { MiB } from '../../lib/bytes';
import type { Collection } from '../../model/jobs/listing';
import { ProblemError } from '../../model/problem';
import { listFolder } from '../folders/web-folder';
import type { Handler, HandlerContext } from '../handler';
import { followPages } from './follow';

const MAX_PAGE = 20 * MiB;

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
  const found = filesAmong(
    { url, title: page?.title },
    pages.flatMap((each) => each.links()),
  );
  if (found.files.length > 0) return found;
  throw reply.status >= 400 && !page ? refusalIn(reply) : new ProblemError({ kind: 'no-linked-files' });
}

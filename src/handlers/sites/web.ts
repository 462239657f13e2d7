import type { FileRequest, Reply } from '../../engine/ports';
import { isPageName } from '../../formats/files/body-kind';
import { MiB } from '../../lib/bytes';
import { hostOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import { isFolder } from '../folders/web-folder';
import type { Handler, HandlerContext, Send } from '../handler';
import { byShape, followPages, onOwnHost, WRONG_GUESS } from '../pages/follow';
import { listPage } from '../pages/list-page';

/** A download's request waits while a page is read, so a longer one is not looked into. */
const MAX_PAGE = MiB;

export const web: Handler = {
  name: 'Web',
  schemes: ['http', 'https', 'data'],
  expands: ({ protocol, pathname, search }) => protocol !== 'data:' && pathname.endsWith('/') && !search,

  /** A folder opens the picker. Anything else becomes a row, which names whatever is wrong and can retry. */
  async expand({ href }, context) {
    const connection = new AbortController();
    // A GET would use up a link that is good for one download.
    const head = await context
      .send({ url: href, method: 'HEAD', signal: connection.signal })
      .catch(() => undefined);
    connection.abort();
    const mayBeFolder = head && (head.status >= 400 || /html/.test(head.header('content-type') ?? ''));
    const found = mayBeFolder ? await listPage(href, context).catch(unlessTooMany) : undefined;
    return found && !found.loose ? found : { file: { url: href } };
  },

  request(request, context) {
    if (request.url.startsWith('data:') || request.followsPages === undefined) return context.send(request);
    return request.followsPages === true ? requestFile(request, context) : requestPage(request, context);
  },
};

/** The reply's `url` is where the pages led. The engine asks there until that fails, and then here again. */
async function requestFile(request: FileRequest, context: HandlerContext): Promise<Reply> {
  const { reply, page, pages } = await followPages(request, context, MAX_PAGE);
  const host = hostOf(page?.url ?? reply.url);
  const sendAlike: Send = (other) =>
    context.send({
      ...other,
      headers: { ...(host === hostOf(request.url) && request.headers), ...other.headers },
      signal: AbortSignal.any([request.signal, other.signal]),
    });
  if (!request.range?.start && (await isFolder(reply, page, sendAlike)))
    throw new ProblemError({ kind: 'page-instead', host, page: 'folder' });
  if (page && pages.some(({ asksForPassword }) => asksForPassword))
    throw new ProblemError({ kind: 'page-instead', host, page: 'login' }, true);
  // The engine would take this for a file that has become shorter.
  if (page && reply.status === 416) throw new ProblemError({ kind: 'page-instead', host }, true);
  return reply;
}

/** A shared file may itself be a page, which the service's page about it is not. */
async function requestPage(request: FileRequest, context: HandlerContext): Promise<Reply> {
  const link = new URL(request.url);
  const sure = onOwnHost(link.href);
  const url = sure ?? (isPageName(link.pathname) ? byShape(link)[0] : undefined);
  if (!url) return request.followsPages ? requestPageOrFile(request, context) : context.send(request);
  const reply = await context.send({ ...request, url });
  return !sure && WRONG_GUESS.includes(reply.status) ? context.send(request) : reply;
}

/** The file that the page forwards to, or else the page itself. */
async function requestPageOrFile(request: FileRequest, context: HandlerContext): Promise<Reply> {
  const { reply, page, pages, close } = await followPages(request, context, MAX_PAGE);
  const hasMoved = pages.length > (page ? 1 : 0);
  if (!hasMoved || (!page && reply.status < 400)) return reply;
  close();
  return context.send(request);
}

function unlessTooMany(error: unknown): undefined {
  if (error instanceof ProblemError && error.problem.kind === 'too-many-links') throw error;
}

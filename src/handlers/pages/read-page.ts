import type { FileRequest, Reply } from '../../engine/ports';
import { readUpTo } from '../../engine/reply';
import { parseContentRange } from '../../formats/http/http-range';
import { kindOfType } from '../../formats/web/page-links';
import { encodingOf } from '../../formats/web/page-text';
import { mediaTypeOf } from '../../formats/http/reply-headers';
import { readWebPage, type WebPage } from '../../formats/web/web-page';
import { ABORTED, childController } from '../../lib/abort';
import { joinBytes, KiB, type Bytes } from '../../lib/bytes';
import type { Send } from '../handler';

const OPENING = KiB;
/** Templates leave blank lines before a page's first tag. */
const LEADING_SPACE = 16 * KiB;
const HAS_MARKUP = /<(!doctype|!--|\?xml|html|head|meta|title|body|script|div|form|h1|pre|p|a)\b/i;
const OPENS_AS_PAGE = /^\s*<(!doctype html|html|head|meta)/i;

export interface Visit {
  /** Unread, as far as its reader can tell. */
  reply: Reply;
  page?: WebPage;
  /** Releases the connection. */
  close(): void;
}

/** Sends the request. Where a web page of at most `limit` bytes answers, reads that as well. */
export async function visit(request: FileRequest, send: Send, limit: number): Promise<Visit> {
  const connection = childController(request.signal);
  const close = (): void => connection.abort(ABORTED);
  const reply = await send({ ...request, signal: connection.signal });
  if (request.range && mayBePartOfPage(reply, request.range.start, limit)) {
    const whole = await visit({ ...request, range: undefined }, send, limit);
    whole.close();
    return { reply, close, page: whole.page };
  }
  const isWhole = reply.status === 200 || (reply.status === 206 && !request.range?.start);
  const mayBeLogin = reply.status === 403 || (reply.status === 401 && !reply.header('www-authenticate'));
  if (!(isWhole || mayBeLogin) || !mayBePage(reply) || Number(reply.header('content-length')) > limit)
    return { reply, close };

  const { reading, rewound } = rewindable(reply);
  const bytes = await readMarkup(reading, limit).catch(() => undefined);
  const { charset } = mediaTypeOf(reply.header('content-type') ?? '') ?? {};
  const page = bytes && readWebPage(bytes, reply.url, { charset, refresh: reply.header('refresh') });
  return { reply: rewound, close, page: isWhole || page?.asksForPassword ? page : undefined };
}

function mayBePage({ header }: Reply): boolean {
  if (/^\s*attachment/i.test(header('content-disposition') ?? '')) return false;
  const type = mediaTypeOf(header('content-type') ?? '')?.type;
  const isBareForward =
    header('refresh') !== undefined && (type === 'text/plain' || header('content-length') === '0');
  return type === undefined || kindOfType(type) === 'html' || isBareForward;
}

/** A page that lies on a disk answers a range that was meant for the file with a part of itself, or with 416. */
function mayBePartOfPage(reply: Reply, start: number, limit: number): boolean {
  const { range, total } = parseContentRange(reply.header('content-range')) ?? {};
  if ((total ?? 0) > limit) return false;
  // A range that starts at the very end is how the end of a file is checked.
  if (reply.status === 416) return start > (total ?? 0);
  const isPart = start > 0 || (range !== undefined && range.end !== total);
  return (
    reply.status === 206 &&
    isPart &&
    start < limit &&
    reply.header('content-type') !== undefined &&
    mayBePage(reply)
  );
}

/** Undefined for a body that is too long, or is a file under the wrong media type. */
async function readMarkup(reply: Reply, limit: number): Promise<Bytes | undefined> {
  const opening = await readUpTo(reply, LEADING_SPACE + OPENING);
  const mark = reply.header('content-type') ? HAS_MARKUP : OPENS_AS_PAGE;
  const text = new TextDecoder(encodingOf(opening.bytes, 'html')).decode(opening.bytes).trimStart();
  const isNotice = opening.ended && text.length <= OPENING && reply.header('refresh');
  if (!mark.test(text.slice(0, OPENING)) && !isNotice) return undefined;
  const rest = opening.ended ? undefined : await readUpTo(reply, limit);
  return rest?.ended === false ? undefined : joinBytes([opening.bytes, ...(rest ? [rest.bytes] : [])]);
}

/** What is read through `reading`, a failure included, comes again through `rewound`. */
function rewindable(reply: Reply): { reading: Reply; rewound: Reply } {
  const reads: ReturnType<Reply['read']>[] = [];
  const keep: Reply['read'] = () => {
    const read = reply.read();
    reads.push(read);
    return read;
  };
  return {
    reading: { ...reply, read: keep },
    rewound: { ...reply, read: () => reads.shift() ?? reply.read() },
  };
}

// An address may give another file a moment after the click, while the reply that works is still arriving.
import type { Send } from '../../../../engine/ports';
import type { Download, FileSpec } from '../../../../model/download';
import { isSameFile, type Headed } from './identity';

/** Tells apart the requests of two downloads of one address. It is never sent. */
const CLICK = 'keepbytes-click';
const PRECONDITION_FAILED = 412;

const clicks = new Map<string | undefined, { url: string; clicked: Headed; hasRefused?: boolean }>();

/** The file, with its requests tied to the one that was clicked. */
export function tied(file: FileSpec, clicked: Headed): FileSpec {
  const id = crypto.randomUUID();
  clicks.set(id, { url: file.url, clicked });
  return { ...file, headers: { ...file.headers, [CLICK]: id } };
}

/** Ends the tie. True if it has hidden a change of file, which a download that cannot go on must now be shown. */
export function untie({ sources }: Download): boolean {
  const id = sources[0]?.headers?.[CLICK];
  const hasRefused = Boolean(clicks.get(id)?.hasRefused);
  clicks.delete(id);
  return hasRefused;
}

/** A reply of another file becomes the refusal that If-Match would bring, so the engine keeps to the replies that it has. */
export function withTies(send: Send): Send {
  return async (request) => {
    const { [CLICK]: id, ...headers } = request.headers ?? {};
    if (!id) return send(request);
    const reply = await send({ ...request, headers });
    const click = clicks.get(id);
    if (click?.url !== request.url || reply.status >= 300 || isSameFile(click.clicked, reply)) return reply;
    click.hasRefused = true;
    return { ...reply, status: PRECONDITION_FAILED, header: () => undefined, read: async () => undefined };
  };
}

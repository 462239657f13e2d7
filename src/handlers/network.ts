import type { FileRequest, Network, Reply } from '../engine/ports';
import { checkCount } from '../formats/lists/link-set';
import { sourceOf } from '../formats/links/source';
import { parseUrl } from '../formats/links/url';
import type { Performers } from '../model/command';
import type { FileSpec } from '../model/download';
import { sameOrigin } from '../model/link';
import type { HandlerCommands, Listing } from '../model/jobs/listing';
import { ProblemError } from '../model/problem';
import type { Clock } from '../lib/waiting';
import type { Settings } from '../model/settings';
import type { Handler, Send } from './handler';
import { pageFiles } from './pages/list-page';
import { createHandlers } from './registry';

export interface NetworkOptions {
  settings: () => Settings;
  clock: Clock;
  /** The routes. */
  send: Send;
  /** The engine's client, which keeps a look-up within its host's limits. */
  lookUp(request: FileRequest, via: Send): Promise<Reply>;
  handlers?: Handler[];
}

export interface HandledNetwork extends Network {
  commands: Performers<HandlerCommands>;
}

/** Gives each link to its handler. */
export function createNetwork({
  settings,
  clock,
  send,
  lookUp,
  handlers = createHandlers(),
}: NetworkOptions): HandledNetwork {
  function handlerFor(url: URL, hasStep: (handler: Handler) => unknown): Handler | undefined {
    const scheme = url.protocol.slice(0, -1);
    return handlers.find((handler) => {
      try {
        return (
          handler.schemes.includes(scheme) && (handler.matches?.(url, settings()) ?? true) && hasStep(handler)
        );
      } catch (error) {
        throw blame(handler, error);
      }
    });
  }

  const expanderFor = (url: URL): Handler | undefined =>
    handlerFor(url, (handler) => handler.expand && (handler.expands?.(url) ?? true));

  function requesterFor(link: string): Handler {
    const url = parseUrl(link);
    if (!url) throw new ProblemError({ kind: 'not-a-link', text: link });
    const handler = handlerFor(url, ({ request }) => request);
    if (!handler) throw new ProblemError({ kind: 'unsupported-scheme', scheme: url.protocol.slice(0, -1) });
    return handler;
  }

  async function expand(given: FileSpec, asPage?: boolean): Promise<Listing> {
    const link: FileSpec = { ...given, ...sourceOf(given.url, given.headers) };
    const url = new URL(given.url);
    url.username = url.password = '';
    const handler = asPage ? pageFiles : expanderFor(url);
    if (!handler?.expand) return { file: link };
    const inherit = <T extends Pick<FileSpec, 'url' | 'headers'>>(item: T): T =>
      link.headers && sameOrigin(item.url, link.url)
        ? { ...item, headers: { ...link.headers, ...item.headers } }
        : item;
    // An endpoint is the user's own choice, wherever the link points.
    const isChosen = (address: string): boolean =>
      address === link.url ||
      Object.values(settings().endpoints).some((endpoint) => sameOrigin(endpoint, address));
    const listed = <T extends Pick<FileSpec, 'url' | 'headers'>>(file: T): T =>
      inherit(isChosen(file.url) ? file : { ...file, suppliedBy: link.suppliedBy ?? link.url });
    const sendAsLink: Send = (request) => lookUp(listed({ suppliedBy: link.suppliedBy, ...request }), send);
    try {
      const listing = await handler.expand(url, { settings: settings(), clock, send: sendAsLink });
      if ('file' in listing) return { file: withUsersWord(listed(listing.file), link) };
      checkCount(listing.files.length);
      if (listing.files.length === 0) throw new ProblemError({ kind: 'no-files', name: listing.name });
      const { headers, suppliedBy } = link;
      return { ...listing, link: { url: link.url, headers, suppliedBy }, files: listing.files.map(listed) };
    } catch (error) {
      throw blame(handler, error);
    }
  }

  function needsExpanding(link: string): boolean {
    try {
      return expanderFor(new URL(link)) !== undefined;
    } catch {
      // Adding the link reports this for it alone.
      return false;
    }
  }

  return {
    admit: (link) => void requesterFor(link),
    async request(request) {
      const handler = requesterFor(request.url);
      try {
        return await handler.request!(request, { settings: settings(), clock, send });
      } catch (error) {
        request.signal.throwIfAborted();
        throw blame(handler, error);
      }
    },
    commands: {
      needExpanding: async ({ urls }) => urls.flatMap((url, index) => (needsExpanding(url) ? [index] : [])),
      expand: ({ link, asPage }) => expand(link, asPage),
    },
  };
}

/** A name, checksum or mirror that came with the link outranks what the host lists. */
function withUsersWord(listed: FileSpec, link: FileSpec): FileSpec {
  const given = Object.entries(link).filter(([key, value]) => value && key !== 'url' && key !== 'headers');
  return { ...listed, ...Object.fromEntries(given) };
}

function blame(handler: Handler, error: unknown): ProblemError {
  if (error instanceof ProblemError) return error;
  const detail = error instanceof Error ? error.message : String(error);
  return new ProblemError({ kind: 'handler-failed', handler: handler.name, detail });
}

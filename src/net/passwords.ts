import QuickLRU from 'quick-lru';
import type { FileRequest, Reply } from '../engine/ports';
import { childController } from '../lib/abort';
import { sameOrigin } from '../model/link';
import { problemOf } from '../model/problem';
import type { RoutePolicy, Router } from './route';
import { answerDigest, digestChallengeOf, type Challenge } from './digest';
import { redirected } from './redirect';

const MOST_HOPS = 5;

/**
 * A password comes here as a Basic header, which anyone on the way can read. So each folder is first asked without
 * it, and a host that wants Digest never gets it in that form.
 */
export function withPasswords(route: Router): Router {
  const folders = new QuickLRU<string, Challenge | 'basic'>({ maxSize: 1000 });
  const digestOrigins = new Set<string>();
  const folderOf = (url: string): string => new URL('.', url).href;

  /** Notes what a 401 asks for, and returns it if that is Digest. */
  function learn({ status, url, header }: Reply): Challenge | undefined {
    const asked = status === 401 ? header('www-authenticate') : undefined;
    if (!asked) return undefined;
    const challenge = digestChallengeOf(asked);
    if (challenge) digestOrigins.add(new URL(url).origin);
    if (challenge || !folders.has(folderOf(url))) folders.set(folderOf(url), challenge ?? 'basic');
    return challenge;
  }

  /** Follows redirects within the origin, since the password would. */
  async function probe(first: FileRequest, policy: RoutePolicy): Promise<void> {
    let request: FileRequest | undefined = { ...first, wantsAllHeaders: true, manualRedirect: false };
    for (let hops = 0; request && sameOrigin(request.url, first.url) && hops < MOST_HOPS; hops++) {
      const hop = childController(first.signal);
      try {
        const reply = await route({ ...request, signal: hop.signal }, policy);
        learn(reply);
        request = redirected(request, reply);
      } catch (error) {
        // A 401 often lacks the CORS headers that the file has.
        if (problemOf(error).kind === 'unreadable') return;
        throw error;
      } finally {
        hop.abort();
      }
    }
  }

  return async (request, policy) => {
    const { authorization = '', ...headers } = request.headers ?? {};
    const login = request.url.startsWith('http') ? loginIn(authorization) : undefined;
    const ask = async (sent: FileRequest): Promise<[Reply, Challenge?]> => {
      const reply = await route(sent, policy);
      return [reply, learn(reply)];
    };
    if (!login) return (await ask(request))[0];

    const bare = { ...request, headers };
    const folder = folderOf(request.url);
    if (!folders.has(folder)) await probe(bare, policy);
    if (!folders.has(folder) && !digestOrigins.has(new URL(folder).origin)) folders.set(folder, 'basic');

    async function signed(sent: FileRequest, scheme?: Challenge | 'basic'): Promise<FileRequest> {
      const answer =
        scheme === 'basic' ? authorization : scheme && (await answerDigest(scheme, login!, sent));
      return answer ? { ...sent, headers: { ...headers, authorization: answer } } : sent;
    }
    const first = childController(request.signal);
    const [reply, challenge] = await ask(
      await signed({ ...bare, signal: first.signal }, folders.get(folder)),
    );
    if (!challenge || !sameOrigin(reply.url, request.url)) return reply;
    // A nonce goes stale, and some serve only once.
    first.abort();
    return (await ask(await signed({ ...bare, url: reply.url }, challenge)))[0];
  };
}

function loginIn(authorization: string): string | undefined {
  const encoded = /^basic ((?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=)?)$/i.exec(authorization)?.[1];
  return encoded && atob(encoded);
}

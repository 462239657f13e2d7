import type { FileRequest, Reply, Send } from '../engine/ports';
import { childController } from '../lib/abort';
import { serviceLink } from '../model/net/host-rule';
import { hostOf, keyOf, sameOrigin } from '../model/link';
import { ProblemError } from '../model/problem';
import { ruleFor, type Settings } from '../model/settings';
import { rejectErrorPage } from './error-page';
import { withPasswords } from './passwords';
import { redirected } from './redirect';
import type { RoutePolicy, Router } from './route';
import { ruleHeaders, usableHeaders } from './rule-headers';

const MAX_REDIRECTS = 20;

/** The default way to make a request: each hop under its own host's rule, on the route that works for it. */
export function createSend(settings: () => Settings, route: Router): Send {
  const sendHop = withPasswords(route);

  async function follow(first: FileRequest): Promise<Reply> {
    let request = first;
    let policy: RoutePolicy;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const rule = ruleFor(settings(), request.url);
      const headers = { ...ruleHeaders(rule, request.url), ...request.headers };
      const hop = childController(first.signal);
      const reply = await sendHop({ ...request, headers, signal: hop.signal }, rule?.relay ?? policy);
      const next = redirected(request, reply) ?? withStoredLogin({ ...request, headers }, reply);
      if (!next) return reply;
      hop.abort();
      request = next;
      if (rule?.relay === 'always') policy = 'always';
      // A redirect that a page could not have followed must not lead the browser into the user's network.
      else if (reply.route === 'relay' && !reply.header('access-control-allow-origin'))
        policy ??= 'public-only';
    }
    throw new ProblemError({ kind: 'bad-redirect', host: hostOf(first.url) });
  }

  /** A rule's login gets its turn when the link's own failed, or when the browser followed a redirect without it. */
  function withStoredLogin(sent: FileRequest, { status, url }: Reply): FileRequest | undefined {
    if (status !== 401) return undefined;
    const { authorization } = ruleHeaders(ruleFor(settings(), url), url);
    const kept = sameOrigin(url, sent.url) ? sent.headers : {};
    if (!authorization || authorization === kept?.authorization) return undefined;
    return { ...sent, url, headers: { ...kept, authorization } };
  }

  /** The service sees the link and the range, and nothing that was meant for the host. */
  async function viaService(request: FileRequest, template: string): Promise<Reply> {
    const url = serviceLink(template, request.url);
    const reply = await follow({ ...request, url, headers: {}, referrer: undefined, manualRedirect: false });
    // The login that it asks for is the service's own.
    if (reply.status === 401) return reply;
    return { ...reply, url: request.url, route: 'service', showsAllHeaders: false, singleUse: true };
  }

  return async (given) => {
    const request = { ...given, url: keyOf(given.url), headers: usableHeaders(given.headers) };
    const rule = ruleFor(settings(), request.url);
    const reply = await (rule?.service ? viaService(request, rule.service) : follow(request));
    const errorPage = rule?.errorPage ?? ruleFor(settings(), reply.url)?.errorPage;
    return errorPage ? rejectErrorPage(request, reply, errorPage) : reply;
  };
}

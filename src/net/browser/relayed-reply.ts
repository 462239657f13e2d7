import type { Reply } from '../../engine/ports';
import { bodyOf } from '../../engine/reply';
import { hostOf } from '../../model/link';
import { HEAD_HEADER, type HostHead, type RelayFailure } from '../../model/net/relay';
import { problemFor, rawReply, type Body, type OnRead, type Request } from '../raw-exchange';

/** Rebuilds the host's reply from the relay's answer to a POST. */
export function relayedReply(request: Request, response: Response, onRead?: OnRead): Reply {
  const head = JSON.parse(decodeURIComponent(response.headers.get(HEAD_HEADER) ?? '')) as
    HostHead | RelayFailure;
  const headers = 'failure' in head ? {} : head.headers;
  const body = bodyOf(response, 'content-encoding' in headers ? {} : request, headers['content-length']);
  return hostReply(request, head, body, onRead);
}

export function hostReply(
  request: Request,
  head: HostHead | RelayFailure,
  body: Body,
  onRead?: OnRead,
): Reply {
  if ('failure' in head) throw problemFor(head, hostOf(request.url), navigator.onLine);
  return rawReply(request, head, body, onRead);
}

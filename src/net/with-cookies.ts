import type { FileRequest, Reply } from '../engine/ports';
import type { CookieJar } from './cookie-jar';

/** Makes one hop with the jar's cookies, and keeps those that the reply sets. */
export async function withCookies<Answer extends Reply | undefined>(
  cookies: CookieJar | undefined,
  request: FileRequest,
  send: (request: FileRequest) => Promise<Answer>,
): Promise<Answer> {
  const given = request.headers?.cookie;
  const cookie = await cookies?.headerFor(request.url, given);
  const reply = await send(cookie ? { ...request, headers: { ...request.headers, cookie } } : request);
  const setCookie = reply?.header('set-cookie');
  if (setCookie) await cookies?.keep(request.url, setCookie, given);
  return reply;
}

// Public shares of Nextcloud and ownCloud, which run on any host and under any path.
import { authorizationOf } from '../../model/net/host-rule';
import { davTree } from '../folders/webdav';
import type { Handler, Send } from '../handler';
import type { Share } from '../pages/share';
import { encodePath, lastSegment } from '../url-path';

const SHARE = /^(.*?)(?:\/index\.php)?\/s\/([\w-]+)\/?$/;

export const nextcloudFiles: Share = {
  fileLink: ({ origin, pathname, search }) =>
    SHARE.test(pathname) ? new URL(`${origin}${pathname.replace(/\/?$/, '/download')}${search}`) : undefined,
};

/** A shared folder is listed by public WebDAV. Anything else of this shape stays one link. */
export const nextcloud: Handler = {
  name: 'Nextcloud',
  schemes: ['http', 'https'],
  matches: (url) => SHARE.test(url.pathname),

  async expand(url, { send }) {
    const [, root = '', token = ''] = SHARE.exec(url.pathname) ?? [];
    const inner = (url.searchParams.get('dir') ?? url.searchParams.get('path') ?? '')
      .split('/')
      .filter(Boolean);
    const folder = encodePath(inner.map((name) => `${name}/`).join(''));
    const site = `${url.origin}${root}/public.php`;
    const group = {
      id: `${url.origin}${root}/s/${token}/${folder}`,
      name: lastSegment(inner.join('/')) || token,
    };
    // Without this header, a server that shares with no other servers refuses all but GET.
    const script = { 'x-requested-with': 'XMLHttpRequest' };
    const sendWith =
      (headers: Record<string, string>): Send =>
      (request) =>
        send({ ...request, headers: { ...request.headers, ...headers } });

    const tree = await davTree(`${site}/dav/files/${token}/${folder}`, sendWith(script));
    if (tree) return { ...group, ...tree };

    // ownCloud, and Nextcloud before 29, have one address for all shares, and take the token as the user's name.
    const headers = { ...script, authorization: authorizationOf({ user: token, password: '' }) };
    const older = await davTree(`${site}/webdav/${folder}`, sendWith(headers));
    if (!older) return { file: { url: url.href } };
    // A download is known by its link, so files of one name in two shares need links that differ.
    const files = older.files.map((file) => ({ ...file, url: `${file.url}?share=${token}`, headers }));
    return { ...group, ...older, files };
  },
};

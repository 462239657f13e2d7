import { isUnended } from '../../formats/web/markup';
import { readWebPage, type WebPage } from '../../formats/web/web-page';
import { hostOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import { UNLISTED_REST, walkTree, type FolderItem } from '../folders/tree';
import type { Handler, Send } from '../handler';
import { fetchText } from '../lookup';
import type { Share } from '../pages/share';

const HOSTS = /^(drive|docs)\.google\.com$/;
const ITEM =
  /^(?:\/a\/[^/]+)?\/(file|document|spreadsheets|presentation)(?:\/u\/\d+)?\/d\/([\w-]+)(?:\/(?:view|edit|preview|htmlview)?)?$/;
const FOLDER = /^\/drive(?:\/u\/\d+)?\/folders\/([\w-]+)\/?$/;
/** Drawings, Forms, Sites, maps and scripts. */
const OTHER_ITEM = /\/d\/[\w-]+/;
/** Google's own documents are no files, and are exported in these formats. */
const EXPORTS: Record<string, string> = { document: 'docx', spreadsheets: 'xlsx', presentation: 'pptx' };
const QUOTA_SPENT = /Google Drive - Quota exceeded|Too many users have viewed or downloaded this file/;
/** Drive says that it may take a day, and not when. */
const QUOTA_WAIT_MS = 30 * 60_000;

export const googleDriveFiles: Share = {
  hosts: HOSTS,

  fileLink(url) {
    const [, kind = '', id = openedId(url)] = ITEM.exec(url.pathname) ?? [];
    if (!id) return undefined;
    const path = EXPORTS[kind]
      ? `/${kind}/d/${id}/export?format=${EXPORTS[kind]}`
      : `/uc?export=download&id=${encodeURIComponent(id)}`;
    return withResourceKey(new URL(path, url), url);
  },

  linkOn(page) {
    const host = hostOf(page.url);
    if (QUOTA_SPENT.test(page.html))
      throw new ProblemError({ kind: 'quota-spent', host }, true, QUOTA_WAIT_MS);
    // It asks for the account first, and for the password on a later page.
    if (host === 'accounts.google.com')
      throw new ProblemError({ kind: 'page-instead', host, page: 'login' }, true);
    // A file that is too large for the virus scan comes after a form, or on older pages a link, that confirms it.
    const isConfirming = ({ url }: { url: string }): boolean => {
      const { pathname, searchParams } = new URL(url);
      return /\/(uc|download)$/.test(pathname) && searchParams.has('confirm') && searchParams.has('id');
    };
    const form = page.forms.find(
      (each) => isConfirming(each) || (each.id === 'download-form' && /\/uc\?/.test(page.url)),
    );
    return (form ?? (page.html.includes('uc-download-link') ? page.links().find(isConfirming) : undefined))
      ?.url;
  },
};

/** A shared folder, from the plain list that Drive offers for embedding. */
export const googleDrive: Handler = {
  name: 'Google Drive',
  schemes: ['http', 'https'],
  matches: (url) => FOLDER.test(url.pathname) || openedId(url) !== undefined,

  async expand(given, { send }) {
    const url = openedId(given) ? await opened(given, send) : given;
    if (!FOLDER.test(url.pathname)) {
      const file = ITEM.test(url.pathname) ? googleDriveFiles.fileLink(url) : undefined;
      return { file: { url: (file ?? given).href } };
    }
    const top = await listOf(url, send).catch((error: unknown) => {
      if (HOSTS.test(url.hostname)) throw error;
    });
    if (!top?.html.includes('flip-entr')) return { file: { url: url.href } };
    const tree = await walkTree(entriesOf(top), async (folder) => {
      const list = await listOf(new URL(folder), send);
      // A sign-in or a challenge page is not an empty folder.
      return list.html.includes('flip-entr') ? entriesOf(list) : undefined;
    });
    return { id: url.origin + url.pathname, name: top.title, ...tree };
  },
};

function openedId({ pathname, searchParams }: URL): string | undefined {
  return (/^(\/a\/[^/]+)?(\/u\/\d+)?\/open$/.test(pathname) && searchParams.get('id')) || undefined;
}

/** Only its redirect shows whether `/open` names a file, a document or a folder. Without one, it is taken for a file. */
async function opened(link: URL, send: Send): Promise<URL> {
  const connection = new AbortController();
  // On another host, a GET might use up a link that is good for one download.
  const method = HOSTS.test(link.hostname) ? undefined : 'HEAD';
  const reply = await send({ url: link.href, method, signal: connection.signal }).catch(() => undefined);
  connection.abort();
  return reply ? withResourceKey(new URL(reply.url), link) : link;
}

async function listOf(folder: URL, send: Send): Promise<WebPage> {
  const list = withResourceKey(
    new URL(`/embeddedfolderview?id=${FOLDER.exec(folder.pathname)?.[1]}`, folder),
    folder,
  );
  const { text, reply } = await fetchText(send, list.href);
  return readWebPage(new TextEncoder().encode(text), reply.url, { charset: 'utf-8' });
}

function entriesOf(list: WebPage): FolderItem[] {
  const entries = list.links().flatMap(({ url, text = '' }): FolderItem | [] => {
    const { pathname } = new URL(url);
    const isFolder = FOLDER.test(pathname);
    const [item, kind = ''] = ITEM.exec(pathname) ?? [];
    const name = text.trim() + (EXPORTS[kind] ? `.${EXPORTS[kind]}` : '');
    if (name && !isFolder && !item && (OTHER_ITEM.test(pathname) || HOSTS.test(hostOf(url))))
      return { name, url, isFolder, leftOut: 'it is no file, and opens only at Google' };
    // The file's own address, since a link with a page's name is not followed.
    const link = item ? googleDriveFiles.fileLink(new URL(url))?.href : url;
    return link && name && (isFolder || item) ? { name, url: link, isFolder } : [];
  });
  return isUnended(list.html, 'html') ? [...entries, UNLISTED_REST] : entries;
}

/** Links from before 2021 open only with it. */
function withResourceKey(link: URL, shared: URL): URL {
  const key = shared.searchParams.get('resourcekey');
  if (key) link.searchParams.set('resourcekey', key);
  return link;
}

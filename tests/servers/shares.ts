// Share pages, scripted after each service's docs or a client's source.
import type http from 'node:http';
import { redirect, sendBytes, startScripted } from './scripted';

export function sendPage(response: http.ServerResponse, body: string, headers = {}) {
  return response
    .writeHead(200, { 'content-type': 'text/html; charset=utf-8', ...headers })
    .end(`<!DOCTYPE html><html>${body}</html>`);
}

/** What the Nextcloud shares `folder` (29 and later) and `older` (one address for all) hold. */
export const SHARED_FOLDER = { 'a b.txt': 'first', 'deep/ü #1.txt': 'second' };

function multistatus(base: string, folder: string) {
  const entry = (path: string, size?: number) =>
    `<d:response><d:href>${base}${path.split('/').map(encodeURIComponent).join('/')}</d:href><d:propstat><d:prop>${
      size === undefined
        ? '<d:resourcetype><d:collection/></d:resourcetype>'
        : `<d:resourcetype/><d:getcontentlength>${size}</d:getcontentlength>`
    }</d:prop></d:propstat></d:response>`;
  const inside = folder ? [entry('deep/ü #1.txt', 6)] : [entry('a b.txt', 5), entry('deep/')];
  return `<?xml version="1.0"?><d:multistatus xmlns:d="DAV:">${entry(folder)}${inside.join('')}</d:multistatus>`;
}

/** One host that answers as each service does, always with `content` as the file. */
export function startShares(content: Uint8Array) {
  return startScripted((request, response, { origin, pathname, searchParams }) => {
    const sendFile = (name?: string) => {
      if (name) response.setHeader('content-disposition', `attachment; filename="${name}"`);
      return sendBytes(request, response, content);
    };
    const id = searchParams.get('id');
    const [, base, inner = ''] =
      /^(\/cloud\/public\.php\/(?:dav\/files\/folder|webdav)\/)(.*)/.exec(pathname) ?? [];
    if (base) {
      if (base.endsWith('webdav/') && request.headers.authorization !== `Basic ${btoa('older:')}`)
        return response.writeHead(401).end();
      if (request.method === 'PROPFIND') return response.writeHead(207).end(multistatus(base, inner));
      return sendBytes(request, response, SHARED_FOLDER[decodeURIComponent(inner) as 'a b.txt']);
    }
    if (pathname.includes('/public.php/')) return response.writeHead(404).end();
    if (pathname === '/uc') return redirect(response, `/download?id=${id}&export=download`);
    if (pathname === '/download' && id === 'spent')
      return sendPage(response, '<title>Google Drive - Quota exceeded</title>');
    if (pathname === '/download' && searchParams.get('uuid') === 'a&b') return sendFile(`drive-${id}.bin`);
    if (pathname === '/download')
      return sendPage(
        response,
        `<title>Google Drive - Virus scan warning</title><form id="download-form" action="${origin}/download" method="get">
        <input type="submit" value="Download anyway"><input type="hidden" name="id" value="${id}">
        <input type="hidden" name="confirm" value="t"><input type="hidden" name="uuid" value="a&amp;b"></form>`,
      );
    if (pathname === '/embeddedfolderview') {
      const entry = (link: string, name: string) =>
        `<div class="flip-entry"><a href="${origin}${link}"><div class="flip-entry-title">${name}</div></a></div>`;
      const entries =
        id === 'top'
          ? entry('/drive/folders/inner', 'Inner') + entry('/file/d/one/view?usp=drive_web', 'one.bin')
          : entry('/file/d/two/view?usp=drive_web', 'two.bin');
      return sendPage(response, `<title>Course</title>${entries}`);
    }
    if (searchParams.get('dl') === '1' && searchParams.get('rlkey') === 'key') return sendFile();
    if (pathname === '/cloud/index.php/s/single/download') return sendFile('nextcloud.bin');
    if (/\/raw\/|^\/mirror\//.test(pathname)) return sendFile();
    if (pathname.startsWith('/projects/'))
      return sendPage(
        response,
        '<noscript><meta http-equiv="refresh" content="5; url=/mirror/forge.bin?ts=1&amp;r="></noscript>',
      );
    return sendPage(response, '<title>A preview</title>');
  });
}

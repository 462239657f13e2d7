import { createHash } from 'node:crypto';
import { sha256 } from './files';
import { redirect, sendBytes, sendJson, startScripted } from './scripted';

type Repo = Record<string, Buffer | string>;

const PAGE_SIZE = 3;
const LFS_FROM = 10_000;

export function hashesOf(repo: Repo) {
  return Object.fromEntries(Object.entries(repo).map(([path, content]) => [path, sha256(content)]));
}

/**
 * The Hub as its clients and docs describe it, with the model `acme/tiny` and the dataset `acme/words`: a paged
 * tree, and large files behind a redirect to a second origin whose links are signed for one range.
 */
export async function startHub(first: Repo, { token }: { token?: string } = {}) {
  const commits = new Map<string, Repo>();
  let head = '';
  function commit(files: Repo) {
    head = sha256(String(commits.size)).slice(0, 40);
    commits.set(head, files);
    return head;
  }
  commit(first);
  const shaOf = (revision: string) => (['main', 'refs/pr/1'].includes(revision) ? head : revision);

  const cdn = await startScripted(
    (request, response, { searchParams }) => {
      if (searchParams.get('range') !== (request.headers.range ?? '')) return response.writeHead(403).end();
      sendBytes(request, response, commits.get(searchParams.get('sha')!)![searchParams.get('path')!]!);
    },
    { cors: true, host: '127.0.0.2' },
  );

  const hub = await startScripted(
    (request, response, url) => {
      const route =
        /^\/(?:api\/models\/acme\/tiny|api\/datasets\/acme\/words|acme\/tiny|datasets\/acme\/words)\/(\w+)\/([^/]+)\/?(.*)/;
      const [, action, revision = '', path = ''] = route.exec(url.pathname)?.map(decodeURIComponent) ?? [];
      const sha = shaOf(revision);
      const files = commits.get(sha);
      const allowed = !token || request.headers.authorization === `Bearer ${token}`;
      if (!files) return sendJson(response, { error: 'Revision not found' }, 404);
      if (action === 'revision') return sendJson(response, { sha });
      if (action === 'tree') {
        const entries = treeOf(files, path, url.searchParams.get('recursive') === 'true', allowed);
        if (entries.length === 0) return sendJson(response, { error: 'Entry not found' }, 404);
        const from = Number(url.searchParams.get('cursor'));
        url.searchParams.set('cursor', String(from + PAGE_SIZE));
        if (from + PAGE_SIZE < entries.length) response.setHeader('link', `<${url}>; rel="next"`);
        return sendJson(response, entries.slice(from, from + PAGE_SIZE));
      }
      if (!allowed) return response.writeHead(401, { 'x-error-code': 'GatedRepo' }).end();
      if (files[path] === undefined) return response.writeHead(404).end();
      if (files[path].length < LFS_FROM) return sendBytes(request, response, files[path]);
      redirect(
        response,
        `${cdn.origin}/?${new URLSearchParams({ sha, path, range: request.headers.range ?? '' })}`,
      );
    },
    { cors: true },
  );

  return {
    ...hub,
    cdn,
    commit,
    /** The paths whose bytes were asked for since the last call. */
    takeFetched: () =>
      [
        ...new Set(
          hub.requests.splice(0).flatMap(({ path }) => /\/resolve\/[^/]+\/(.*)/.exec(path)?.[1] ?? []),
        ),
      ]
        .map(decodeURIComponent)
        .sort(),
    close() {
      hub.close();
      cdn.close();
    },
  };
}

function treeOf(files: Repo, folder: string, recursive: boolean, allowed: boolean) {
  const prefix = folder && `${folder}/`;
  const entries = new Map<string, object>();
  for (const [path, content] of Object.entries(files).filter(([path]) => path.startsWith(prefix))) {
    const [top, ...deeper] = path.slice(prefix.length).split('/');
    if (deeper.length > 0)
      entries.set(top!, { type: 'directory', path: prefix + top, size: 0, oid: '0'.repeat(40) });
    if (deeper.length > 0 && !recursive) continue;
    const size = Buffer.byteLength(content);
    const lfs = size >= LFS_FROM ? { oid: allowed ? sha256(content) : '*'.repeat(64), size } : undefined;
    // For a large file, git holds only a pointer.
    const blob = lfs ? 'pointer' : content;
    const oid = createHash('sha1')
      .update(`blob ${Buffer.byteLength(blob)}\0`)
      .update(blob)
      .digest('hex');
    entries.set(path, { type: 'file', path, size, oid, lfs });
  }
  return [...entries.values()];
}

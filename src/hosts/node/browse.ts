import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { join, sep } from 'node:path';
import { unescape } from 'node:querystring';
import sirv from 'sirv';
import { MANIFEST_NAME } from '../../model/jobs/reap';
import { listen, refuse } from './server';

interface Exported {
  url: string;
  path: string;
  type?: string;
  charset?: string;
}

/** What browsing needs of an export's manifest. A folder without one is a site with no recorded files. */
interface Site {
  root: string;
  files: Exported[];
}

/**
 * Serves each exported site in the folder, read-only, and resolves to their addresses. Their scripts are a
 * stranger's, so each has a port of its own, with neither the app nor the relay on it.
 */
export async function browse(given: string, port: number): Promise<string[]> {
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`--browse needs a folder, and "${given}" is none. Unpack a ZIP first.`);
  const folder = realpathSync(given);
  const manifests = readdirSync(folder).filter((name) => MANIFEST_NAME.test(name));
  const sites = manifests.map((name) => siteIn(join(folder, name)));
  const addresses: string[] = [];
  for (const site of sites.length > 0 ? sites : [{ root: 'http://localhost/', files: [] }]) {
    const taken = await listen(serveSite(folder, site), '127.0.0.1', addresses.length > 0 ? 0 : port);
    const { pathname, search } = new URL(site.root);
    addresses.push(`http://127.0.0.1:${taken}${pathname}${search}`);
  }
  return addresses;
}

function siteIn(manifest: string): Site {
  try {
    const { root, files } = JSON.parse(readFileSync(manifest, 'utf8').trim()) as Site;
    return { root: new URL(root).href, files: files.filter(({ url, path }) => url && path) };
  } catch {
    throw new Error(`${manifest} is damaged. Export the site again, or give --browse the host's folder.`);
  }
}

/** Scripts ask for a site's files by their original addresses, so its own host is served from `/`. */
function serveSite(folder: string, { root, files }: Site): RequestListener {
  const { origin } = new URL(root);
  const byUrl = new Map(files.map((file) => [file.url, file]));
  const byPath = new Map(files.map((file) => [file.path, file]));
  const hostFolderOf = (path = ''): string => path.split('/')[0] ?? '';
  const home = hostFolderOf(files.find(({ url }) => url.startsWith(`${origin}/`))?.path);
  // Whatever else the folder holds is not the site's to read.
  const readable = [...new Set([home, ...files.map(({ path }) => hostFolderOf(path))])]
    .map((host) => join(folder, host, sep))
    .filter((path) => path.startsWith(folder));
  const serveFile = sirv(folder, { dev: true, etag: true, extensions: [] });

  function isFile(path: string): boolean {
    try {
      const real = realpathSync(join(folder, path));
      return readable.some((host) => real.startsWith(host)) && statSync(real).isFile();
    } catch {
      return false;
    }
  }

  return (request, response) => {
    if (request.method !== 'GET' && request.method !== 'HEAD')
      return refuse(response, 405, 'This folder is served read-only.');
    const target = origin + request.url;
    if (!URL.canParse(target)) return refuse(response, 400, 'That is no address.');
    const { pathname, search } = new URL(target);
    const local = unescape(pathname);
    const page = local.endsWith('/') ? `${local}index.html` : `${local}.html`;
    const recorded = (query: string): string => byUrl.get(origin + pathname + query)?.path ?? '';
    const path = [search && recorded(search), home + local, recorded(''), local.slice(1), home + page].find(
      isFile,
    );
    if (!path) {
      if (!isFile(`${home}${local}/index.html`)) return refuse(response, 404, 'Not in this export.');
      return void response.writeHead(302, { location: `./${pathname.split('/').at(-1)}/${search}` }).end();
    }
    const { type = /\.html?$/i.test(path) ? 'text/html' : '', charset } = byPath.get(path) ?? {};
    const contentType = charset ? `${type}; charset=${charset}` : type;
    if (/^\w[ -~]*$/.test(contentType)) response.setHeader('content-type', contentType);
    request.url = encodeURI(join('/', path).replaceAll(sep, '/'));
    serveFile(request, response);
  };
}

// The layout of huggingface_hub's cache: blobs/HASH, snapshots/COMMIT/PATH as links to those, and refs/BRANCH.
import { randomUUID } from 'node:crypto';
import { link, lstat, mkdir, rename, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { unusable } from '../../../formats/unusable';
import { placeOf, type Place } from '../../../handlers/sites/hugging-face';
import { groupBy } from '../../../lib/group-by';
import type { Collection, ListedFile } from '../../../model/jobs/listing';
import { ProblemError } from '../../../model/problem';
import { withDefaults } from '../../../model/settings';
import { download } from '../download/download';
import { shown } from '../download/run';
import type { FileResult, Links } from '../download/types';
import type { Options } from './api';
import { readLinks } from './given-links';
import { expanded, hubHome } from './logins';

interface Wanted extends Place {
  /** The patterns of a pasted `hf download` command. */
  query: URLSearchParams;
}

export async function fillCache(links: Links, options: Options): Promise<FileResult[]> {
  const { env = process.env, dir, out, checksum } = options;
  if (out !== undefined || checksum !== undefined || options.delete || options.list)
    throw unusable(
      'The Hugging Face cache names and keeps its files itself: leave out out, checksum, delete and list.',
    );
  const endpoint = withDefaults(options.settings).endpoints.huggingFace;
  const { files, rejected } = readLinks(links);
  if (rejected[0]) throw new ProblemError(rejected[0].problem);
  const wanted = files.map(({ url }): Wanted => {
    const place = placeOf(new URL(url), endpoint);
    if (place && place.type !== 'buckets') return { ...place, query: new URL(url).searchParams };
    throw unusable('The Hugging Face cache holds only repositories. Give links such as hf://owner/name.');
  });
  const root =
    dir ?? expanded(env.HF_HUB_CACHE || env.HUGGINGFACE_HUB_CACHE || join(hubHome(env), 'hub'), env);
  const results: FileResult[][] = [];
  for (const place of wanted) {
    const folder = resolve(root, [place.type, ...place.repo.split('/')].join('--'));
    results.push(await fillRepository(place, endpoint, { ...options, dir: folder }));
  }
  return results.flat();
}

async function fillRepository(
  wanted: Wanted,
  endpoint: string,
  options: Options & { dir: string },
): Promise<FileResult[]> {
  const { dir, onResult, onProgress } = options;
  let commit: string | undefined;
  /** Files with the same content share a blob. */
  let byBlob = new Map<string, ListedFile[]>();
  const filesAt = (blob = ''): ListedFile[] => byBlob.get(basename(blob)) ?? [];
  const shownAt = ({ path }: ListedFile): string => join(dir, `snapshots/${commit}/${path}`);

  function arrange(picked: Collection): Collection {
    const files = picked.files.filter(({ path }) => `${path}/`.startsWith(wanted.path && `${wanted.path}/`));
    if (!files[0]) throw new ProblemError({ kind: 'no-files', name: `${wanted.repo}/${wanted.path}` });
    const unsound = files.find(({ path, checksum }) => !checksum || !isInside(path));
    if (unsound) throw unusable(`The host lists “${unsound.path}” with no hash, or outside the repository.`);
    commit = placeOf(new URL(files[0].url), endpoint)?.revision;
    byBlob = groupBy(files, ({ checksum }) => checksum!.hex);
    return { ...picked, files: [...byBlob].map(([hash, [file]]) => ({ ...file!, path: `blobs/${hash}` })) };
  }

  async function linked(blob: FileResult, file: ListedFile): Promise<FileResult> {
    const result = { ...blob, link: shown(file.url), path: shownAt(file) };
    if (blob.state === 'failed') return result;
    const makeLink = (at: string): Promise<void> =>
      // Windows allows symbolic links only in developer mode.
      symlink(relative(dirname(at), blob.path!), at).catch(() => link(blob.path!, at));
    return place(dir, `snapshots/${commit}/${file.path}`, makeLink).then(
      () => result,
      (error: Error) => failed(result, error),
    );
  }

  const linking: Promise<FileResult>[] = [];
  const report = (result: FileResult): FileResult => (onResult?.(result), result);
  await download(listingLink(wanted), {
    ...options,
    arrange,
    onProgress(progress) {
      const files = progress.files.map((file) => ({
        ...file,
        path: filesAt(file.path).map(shownAt)[0] ?? file.path,
      }));
      onProgress?.({ ...progress, files });
    },
    onResult(blob) {
      const results = filesAt(blob.path).map((file) => linked(blob, file));
      for (const result of results.length > 0 ? results : [Promise.resolve(blob)])
        linking.push(result.then(report));
    },
  }).finally(() => Promise.all(linking));
  const results = await Promise.all(linking);

  // Offline, the branch leads to whatever snapshot it names, so it moves only to a whole one.
  const ref = `refs/${wanted.revision}`;
  if (commit && commit !== wanted.revision && results.every(({ state }) => state !== 'failed'))
    await place(dir, ref, (at) => writeFile(at, commit!), true).catch((error: Error) =>
      results.push(report(failed({ link: listingLink(wanted), path: join(dir, ref) }, error))),
    );
  return results;
}

/** Only a folder's listing gives the commit, and a path may name a file. So the folder that holds it is listed. */
function listingLink({ type, repo, revision, path, query }: Wanted): string {
  const parent = path.split('/').slice(0, -1).map(encodeURIComponent).join('/');
  const patterns = new URLSearchParams([...query].filter(([name]) => /^(in|ex)clude$/.test(name)));
  return `hf://${type}/${repo}@${encodeURIComponent(revision)}/${parent}${patterns.size > 0 ? `?${patterns}` : ''}`;
}

function isInside(path: string): boolean {
  return path.split(/[/\\]/).every((name) => !/^\.{0,2}$/.test(name));
}

/** Makes a file under `root` in one step, and never through a symbolic link. */
async function place(
  root: string,
  path: string,
  make: (at: string) => Promise<void>,
  replaces = false,
): Promise<void> {
  if (!isInside(path)) throw new Error('its name leads out of the cache');
  let folder = root;
  for (const name of path.split('/').slice(0, -1)) {
    folder = join(folder, name);
    await mkdir(folder, { recursive: true });
    if (!(await lstat(folder)).isDirectory()) throw new Error(`${folder} is a symbolic link`);
  }
  const target = join(root, path);
  // Where links cannot be made, huggingface_hub keeps the file itself in the snapshot.
  if (!replaces && (await lstat(target).catch(() => undefined))?.isFile()) return;
  const temporary = join(folder, `.${randomUUID()}`);
  await make(temporary);
  await rename(temporary, target);
}

function failed({ link, path }: Pick<FileResult, 'link' | 'path'>, { message }: Error): FileResult {
  const cause = `It could not be put in the cache: ${message}.`;
  return { link, path, state: 'failed', cause, failure: { kind: 'folder', failure: 'unknown', message } };
}

import { unusable } from '../unusable';

const TAKES_VALUE =
  /^(repo-type|type|revision|include|exclude|local-dir|cache-dir|token|max-workers|format|local-dir-use-symlinks)$/;
const REPO_TYPES = ['model', 'dataset', 'space', 'kernel'];

/**
 * The `hf://` links for the words after `hf download`. Patterns go in the query, for the picker to tick by.
 * `ignore` hears of each option that has no effect here.
 */
export function hfDownloadLinks(words: readonly string[], ignore: (option: string) => void): string[] {
  const named: string[] = [];
  const patterns = new URLSearchParams();
  const options = new Map<string, string>();
  /** The older `huggingface-cli` takes many patterns after one `--include`. */
  let listing: string | undefined;
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, option, attached] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (!option) {
      if (listing && named.length > 0) patterns.append(listing, word);
      else named.push(word);
      continue;
    }
    const value = attached ?? (TAKES_VALUE.test(option) ? rest.shift() : '') ?? '';
    listing = /^(include|exclude)$/.test(option) ? option : undefined;
    if (listing) patterns.append(listing, value);
    else if (/^(repo-type|type|revision)$/.test(option)) options.set(option.replace('repo-', ''), value);
    else ignore(`--${option}`);
  }

  const [repo = '', ...paths] = named;
  const type = options.get('type') ?? 'model';
  if (!/^(hf:\/\/.+|[\w.-]+(\/[\w.-]+)?)$/.test(repo) || !REPO_TYPES.includes(type))
    throw unusable(
      'This command names no repository. Write it as: hf download owner/repo --repo-type dataset',
    );
  const revision = options.get('revision');
  const root = repo.startsWith('hf://')
    ? repo.replace(/\/$/, '')
    : `hf://${type === 'model' ? '' : `${type}s/`}${repo}${revision ? `@${encodeURIComponent(revision)}` : ''}`;
  // Without an owner, a path after the name would be read as the name.
  const base = repo.includes('/') || revision ? root : `${root}@main`;
  if (paths.length > 0 && !paths.some((path) => /[*?]/.test(path)))
    return paths.map((path) => `${base}/${path.split('/').map(encodeURIComponent).join('/')}`);
  for (const path of paths) patterns.append('include', path);
  return [patterns.size > 0 ? `${root}?${patterns}` : root];
}

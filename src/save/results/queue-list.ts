import { possibleSecretsIn, withoutPossibleSecrets } from '../../formats/links/link-secrets';
import { checksumOf, type Download } from '../../model/download';

/**
 * Downloads as an aria2 input file, which Import and aria2 both read. Headers, logins and whatever in a link
 * may be a secret are left out.
 */
export function queueList(files: readonly { download: Download; path?: string }[]): string {
  return files
    .map(({ download, path }) =>
      (path ? [path] : [download.given.path, ...(download.given.copies ?? [])]).map((one) =>
        entryOf(download, one),
      ),
    )
    .flat()
    .join('');
}

function entryOf(download: Download, path?: string): string {
  const { key, sources, name, given, version } = download;
  const checksum = checksumOf(download);
  const inUse = sources.filter(({ replaced }) => !replaced).map((source) => source.url);
  const links = inUse.length > 0 ? inUse : [key];
  const line = [...new Set(links.map(withoutPossibleSecrets))].join('\t');
  const leftOut = [...new Set(links.flatMap(possibleSecretsIn))].map(encodeURIComponent).join(', ');
  // Before the first reply the server may yet name the file. A name also keeps mirrors and brackets as they are.
  const named = given.name || version || /[\t[]/.test(line);
  const out = path ?? (named ? name : undefined);
  const options = [
    !path && given.folder && `dir=${oneLine(given.folder)}`,
    out && `out=${oneLine(out)}`,
    checksum &&
      checksum.algorithm !== 'git-sha1' &&
      `checksum=${checksum.algorithm.replace('sha', 'sha-')}=${checksum.hex}`,
  ];
  return `${leftOut && `# Left out of the next link: ${leftOut}\n`}${[line, ...options.filter(Boolean)].join('\n  ')}\n`;
}

function oneLine(text: string): string {
  return text.replace(/[\p{Control}\u2028\u2029]/gu, '_');
}

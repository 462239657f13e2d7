import type { Download } from '../model/download';
import { keyOf, unsignedOf } from '../model/link';

/**
 * Downloads as an aria2 input file, which Import and aria2 both read. Headers, logins and link signatures are
 * left out.
 */
export function queueList(files: readonly { download: Download; path?: string }[]): string {
  return files.map(({ download, path }) => entryOf(download, path ?? download.path)).join('');
}

/** Names that hold a secret, besides those of a signature. */
const SECRET =
  /^(key|.*(pass|rl|resource|secret|private|license)[-_]?key|pwd?|pass(wd|code)?|sid|.*sess(ion)?[-_]?(id)?|ticket|otp)$/i;
/** Alone, these may just as well name the file. */
const AMBIGUOUS = /^(md5|exp|s[etpvr]|spr|policy)$/i;

function secretsIn(link: string): string[] {
  const kept = new URL(unsignedOf(link)).searchParams;
  const names = [...new URL(link).searchParams.keys()].filter((name) => !kept.has(name) || SECRET.test(name));
  return names.every((name) => AMBIGUOUS.test(name)) ? [] : names;
}

function withoutSecrets(link: string): string {
  const url = new URL(keyOf(link));
  for (const name of secretsIn(link)) url.searchParams.delete(name);
  return url.href;
}

function entryOf({ url, sources, name, nameFixed, version, checksum }: Download, path?: string): string {
  const inUse = sources.filter(({ replaced }) => !replaced).map((source) => source.url);
  const links = inUse.length > 0 ? inUse : [url];
  const line = [...new Set(links.map(withoutSecrets))].join('\t');
  const leftOut = [...new Set(links.flatMap(secretsIn))].map(encodeURIComponent).join(', ');
  // Before the first reply the server may yet name the file. A name also keeps mirrors and brackets as they are.
  const named = nameFixed || version || /[\t[]/.test(line);
  const out = path ?? (named ? name : undefined);
  const options = [
    out && `out=${out.replace(/[\p{Control}\u2028\u2029]/gu, '_')}`,
    checksum &&
      checksum.algorithm !== 'git-sha1' &&
      `checksum=${checksum.algorithm.replace('sha', 'sha-')}=${checksum.hex}`,
  ];
  return `${leftOut && `# Left out of the next link: ${leftOut}\n`}${[line, ...options.filter(Boolean)].join('\n  ')}\n`;
}

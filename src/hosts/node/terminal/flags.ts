import { Command, InvalidArgumentError, Option } from 'commander';
import { parseSpeed } from '../../../formats/speed';
import { DEFAULT_REAP_OPTIONS, FILE_TYPES, type ReapOptions } from '../../../model/jobs/reap';
import type { FolderRule } from '../../../model/settings';
import { parseAllowedHost } from '../../../net/node/address-rules';

export interface SharedFlags {
  dir?: string;
  header?: string[];
  include?: string[];
  exclude?: string[];
  connections?: number;
  limitRate?: number;
  giveUpAfter?: number;
  json?: boolean;
  quiet?: boolean;
  loadCookies?: string;
  netrcFile?: string;
  netrc: boolean;
  allowHost?: string[];
  overwrite?: boolean;
  accept?: boolean;
  delete?: boolean;
}

export interface GetFlags extends SharedFlags {
  out?: string;
  inputFile?: string[];
  checksum?: string;
  mirror?: string[];
  hfCache?: boolean;
  continue?: boolean;
  list?: boolean;
  sort?: boolean;
  folderRule?: FolderRule[];
  startOver?: boolean;
  videos?: boolean;
  quality?: number;
}

export interface ReapFlags extends SharedFlags, Pick<ReapOptions, 'depth' | 'maxAddresses' | 'maxQueries'> {
  wholeHost?: boolean;
  host?: string[];
  collect?: boolean;
  delay?: number;
  robots: boolean;
  adjustLinks: boolean;
}

const EXIT_CODES = `
Exit codes: 0, every file is right; 1, some are not; 2, a wrong call; 130, interrupted.
After any of them, the same command goes on from what has arrived.

It honours HTTPS_PROXY, HTTP_PROXY, ALL_PROXY, NO_PROXY, NETRC and NO_COLOR`;

export function getCommand(): Command {
  const command = new Command('keepbytes get')
    .description(
      'Downloads files, folders, repositories and videos. Run again, it fetches only what changed.',
    )
    .argument('[LINK...]', 'links, ranges such as part[01-20].bin, hf://, s3:// and ftp:// links')
    .option('-d, --dir <FOLDER>', 'where to save (default: the current folder)')
    .option('-o, --out <NAME>', 'one file’s name, or one collection’s subfolder (. for none)')
    .option(
      '-i, --input-file <FILE>',
      'a link list, manifest, Metalink or checksum file; - is standard input',
      many,
    )
    .option('-l, --list', 'save nothing, and list the files of a ZIP, page, folder or repository')
    .option('--checksum <VALUE>', 'a hash, or a link to a checksum file')
    .option('--mirror <LINK>', 'another source of the same file (repeatable)', many)
    .option(
      '--hf-cache',
      'lay a Hugging Face repository out as that cache, under --dir or in its usual place',
    )
    .option('--sort', 'put files into Videos, Documents, Archives and so on')
    .option(
      '--folder-rule <RULE>',
      "a subfolder by name, type or site: '*.iso=ISOs', 'type:video=Videos/{site}', 'site:example.org={date}' (repeatable)",
      rules,
    )
    .option('--videos', 'get the videos from the pages that LINK links to, numbered in its order')
    .option('--quality <HEIGHT>', 'the best quality of a video up to this, such as 720p', height)
    .option('-c, --continue', 'check and take in a partial file that wget or curl left under the file’s name')
    .option('--delete', 'delete the files that it wrote for a collection, and that the host has dropped')
    .option('--start-over', 'discard the bytes that an earlier run left unfinished')
    .option('--accept', 'take what the server sends, though it does not look like the file')
    .addHelpText('after', `${EXIT_CODES}, and\nHF_TOKEN, HF_ENDPOINT, HF_HOME, GH_TOKEN and the AWS_* keys.`);
  for (const name of ['out', 'checksum', 'mirror', 'delete', 'list', 'videos'])
    command.options.find((option) => option.name() === name)?.conflicts('hfCache');
  command.options.find((option) => option.name() === 'list')?.conflicts('delete');
  return withShared(command);
}

export function reapCommand(): Command {
  const { depth, maxAddresses, maxQueries } = DEFAULT_REAP_OPTIONS;
  const command = new Command('keepbytes reap')
    .description('Mirrors a site into a folder. Run again, it fetches only what changed.')
    .argument('<LINK>', 'the page to start from; its folder is the scope')
    .option('-d, --dir <FOLDER>', 'where to save (default: the current folder)')
    .option('--depth <N>', 'how many links away from the start a page may be', whole(0), depth)
    .option('--whole-host', 'take all of the start’s host')
    .option(
      '--host <HOST>',
      'take this host too, and all of the start’s; *.example.org covers subdomains',
      many,
    )
    .option('--collect', 'follow pages, but keep only the files that --include matches')
    .option('--delay <SECONDS>', 'wait between requests', seconds)
    .option('--no-robots', 'do not obey robots.txt')
    .option('--no-adjust-links', 'save pages as the server sent them')
    .option('--max-addresses <N>', 'the most addresses', whole(1), maxAddresses)
    .option('--max-queries <N>', 'the most queries of one page', whole(1), maxQueries)
    .option('--delete', 'delete the files that it wrote, and that the site now says are gone')
    .option('--accept', 'go on, though this run would drop most of what the last one had')
    .addHelpText('after', `${EXIT_CODES}.`);
  return withShared(command);
}

function withShared(command: Command): Command {
  return command
    .option('--overwrite', 'replace a file that KeepBytes did not write, or that was changed since')
    .option('--include <PATTERN>', 'only these files (repeatable)', many)
    .option('--exclude <PATTERN>', 'not these files (repeatable)', many)
    .option('-H, --header <HEADER>', "'Name: value', sent only to the origin of the links (repeatable)", many)
    .option('-b, --load-cookies <FILE>', 'a Netscape cookie file')
    .addOption(
      new Option('--netrc-file <FILE>', 'read logins from this file, in place of ~/.netrc').conflicts(
        'netrc',
      ),
    )
    .option('--no-netrc', 'read no .netrc')
    .option(
      '--allow-host <HOST>',
      'let pages and redirects lead to this private HOST[:PORT] (repeatable)',
      hosts,
    )
    .option('-x, --connections <N>', 'the most connections to one host', whole(1))
    .option(
      '--limit-rate <SPEED>',
      'for all files together, such as 500k or 2M; a bare number is MB/s',
      speed,
    )
    .option('--give-up-after <SECONDS>', 'without progress; 0 is never (default: 300)', seconds)
    .option('--json', 'print one line of JSON for each file')
    .option('-q, --quiet', 'print only failures')
    .helpOption('-h, --help', 'show this text');
}

function many(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function hosts(text: string, earlier?: string[]): string[] {
  if (parseAllowedHost(text)) return many(text, earlier);
  throw new InvalidArgumentError('Give one host, such as nas.local or 192.168.1.5:8080.');
}

function rules(text: string, earlier: FolderRule[] = []): FolderRule[] {
  const [, by = 'name', match, folder] =
    /^\s*(?:(name|type|site):)?\s*(\S.*?)\s*=\s*(\S.*)$/i.exec(text) ?? [];
  if (!match || !folder)
    throw new InvalidArgumentError("Give what fits and its folder, such as '*.iso=ISOs'.");
  const rule = { by: by.toLowerCase() as FolderRule['by'], match, folder };
  if (rule.by !== 'type') return [...earlier, rule];
  const types = [...FILE_TYPES, 'data'];
  const type = types.find((one) => one.replace(/s$/, '') === match.toLowerCase().replace(/s$/, ''));
  if (!type) throw new InvalidArgumentError(`The types are ${types.join(', ')}.`);
  return [...earlier, { ...rule, match: type }];
}

function whole(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text.trim()) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

function height(text: string): number {
  if (/^\d{1,4}p?$/i.test(text.trim())) return parseInt(text);
  throw new InvalidArgumentError('Give a height, such as 720p.');
}

function seconds(text: string): number {
  if (/^\d{1,9}(\.\d+)?s?$/.test(text.trim())) return parseFloat(text);
  throw new InvalidArgumentError('Give a number of seconds, such as 30 or 0.5.');
}

function speed(text: string): number {
  const bytesPerSecond = parseSpeed(text);
  if (bytesPerSecond !== undefined) return bytesPerSecond;
  throw new InvalidArgumentError('Give a speed such as 500k, 2M or 20Mbit/s.');
}

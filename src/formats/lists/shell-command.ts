import type { FileSpec } from '../../model/download';
import { givenChecksum } from '../checksums/checksum-text';
import { placeOf } from '../files/file-place';
import { hfDownloadLinks } from './hf-command';
import type { LinkSet } from './link-set';
import { expandPatterns } from './range-pattern';
import { addHeader, addLogin } from '../http/request-header';
import { commandsOf } from './shell-words';
import { startsLikeLink, typedLink } from '../links/typed-link';
import { unusable } from '../unusable';

interface Program {
  /** Its options that take a value, each with curl's name for it. */
  names: Record<string, string>;
  /** Short options that take a value which is of no use here. */
  others: string;
  /** What these ask for is what a download does anyway. */
  implied: RegExp;
}

const PROGRAMS: Record<string, Program> = {
  curl: {
    names: {
      H: 'header',
      b: 'cookie',
      A: 'user-agent',
      e: 'referer',
      u: 'user',
      o: 'output',
      X: 'request',
      d: 'data',
      F: 'form',
      T: 'upload-file',
      x: 'proxy',
    },
    others: 'CcDEKmrUwYyz',
    implied: /^(compressed|location|globoff|remote-name|silent|fail|create-dirs|http[\d.]+|[LgOJsSfC#])$/,
  },
  wget: {
    names: {
      O: 'output',
      'output-document': 'output',
      P: 'output-dir',
      'directory-prefix': 'output-dir',
      U: 'user-agent',
      'http-user': 'user',
      'ftp-user': 'user',
      'http-password': 'password',
      'ftp-password': 'password',
      method: 'request',
      'post-data': 'data',
      'post-file': 'data',
      i: 'input-file',
    },
    others: 'aABDeIlnoQRtTwX',
    implied: /^(continue|quiet|no-verbose|show-progress|content-disposition|tries|[cqnt])$/,
  },
  aria2c: {
    names: {
      o: 'output',
      out: 'output',
      d: 'output-dir',
      dir: 'output-dir',
      U: 'user-agent',
      'http-user': 'user',
      'http-passwd': 'password',
      i: 'input-file',
    },
    others: 'jklmstx',
    implied: /^(continue|split|max-connection-per-server|[cksx])$/,
  },
};

const PROMPT = /^[$>] /;
const COMMAND =
  /(?:^(?:[$>!] ?)?|(?:&&|\|\||; ?(?:do|then)?) +)(?:(?:sudo|nohup|time) +)?(?:(?:curl|wget|aria2c)(?:\.exe)?\s+(?=[-"'^$\\]|\S{1,300}[:/])|(?:hf|huggingface-cli) +download\s)/i;
const SENDS_BODY = /^(data.*|form.*|json|upload-file)$/;
const TAKES_VALUE =
  /^(header|cookie|user-agent|referer|user|password|output|output-dir|request|url|checksum|input-file|base|(.*-)?proxy|doh-url|oauth2-bearer)$/;

export function isCommand(line: string): boolean {
  return COMMAND.test(line);
}

/** The files that a line's curl, wget, aria2c and hf commands fetch. They are only read. */
export function readCommands(
  line: string,
  variables: ReadonlyMap<string, string>,
  found: LinkSet,
): FileSpec[] {
  const files = commandsOf(line.replace(PROMPT, ''), variables).flatMap((words) => {
    const [first = '', ...rest] = words.slice(
      words.findIndex((word) => !/^(!|sudo|nohup|time|do|then)$/.test(word)),
    );
    const name = first.toLowerCase().replace(/^!|\.exe$/g, '');
    if (/^(hf|huggingface-cli)$/.test(name) && rest[0] === 'download')
      return hfDownloadLinks(rest.slice(1), (option) =>
        found.note('These hf options were ignored', option),
      ).map((url) => ({ url }));
    const program = Object.hasOwn(PROGRAMS, name) && PROGRAMS[name];
    return program ? filesOf(name, program, rest, found) : [];
  });
  if (files.length === 0) throw unusable('This command has no link. Copy the whole command again.');
  return files;
}

function filesOf(name: string, program: Program, words: string[], found: LinkSet): FileSpec[] {
  const shared: FileSpec = { url: '' };
  const hasPatterns = !words.some((word) => word === '--globoff' || /^-[a-zA-Z]{0,4}g$/.test(word));
  const links: string[] = [];
  const outputs: string[] = [];
  const login: string[] = [];
  let folder = '';
  for (const [option, value] of optionsOf(program, words)) {
    if (SENDS_BODY.test(option) || (option === 'request' && value.toUpperCase() !== 'GET'))
      throw unusable(
        'This command sends data instead of fetching a file. Copy the GET request for the file.',
      );
    if (name === 'wget' && /^([rm]|recursive|mirror)$/.test(option))
      throw unusable('This command follows links from page to page. Give its address to Reap site instead.');
    if (option === 'input-file')
      throw unusable(`This command reads its links from ${value}. Import that file.`);
    if (option === 'url') links.push(value);
    else if (option === 'output') outputs.push(value);
    else if (option === 'output-dir') folder = value;
    else if (option === 'checksum') shared.checksum = givenChecksum(value);
    else if (option === 'header') addHeader(shared, value);
    else if (option === 'user') login.unshift(value);
    else if (option === 'password') login.push(value);
    else if (option === 'oauth2-bearer') addHeader(shared, `authorization: Bearer ${value}`);
    else if (option === 'referer' || option === 'user-agent' || (option === 'cookie' && value.includes('=')))
      addHeader(shared, `${option}: ${value}`);
    else if (option !== 'request' && !program.implied.test(option))
      found.note(`These ${name} options were ignored`, (option.length > 1 ? '--' : '-') + option);
  }
  if (login.length > 0) addLogin(shared, login.join(':'));
  // aria2c takes all its links for one file.
  if (name === 'aria2c' && links.length > 1) shared.mirrors = links.splice(1).map(typedLink);
  return links.flatMap((link, index) => {
    const expanded = hasPatterns ? expandPatterns(link) : [{ link, values: [] }];
    return expanded.map(({ link, values }) => ({
      ...shared,
      // Browsers escape the brackets that curl would take for a range.
      url: typedLink(link.replace(/\\([[\]{}])/g, '$1')),
      ...placeOf(folder, outputName(outputs[index] ?? '', values)),
    }));
  });
}

/** curl puts a pattern's value in place of `#1`. The folders of an absolute path belong to another machine. */
function outputName(output: string, values: string[]): string {
  if (output === '-' || output.startsWith('/dev/')) return '';
  const name = output.replace(/#(\d)/g, (mark, place: string) => values[Number(place) - 1] ?? mark);
  return /^([/\\~]|[a-z]:)/i.test(name) ? (name.split(/[/\\]/).at(-1) ?? '') : name;
}

function* optionsOf({ names, others }: Program, words: string[]): Generator<[option: string, value: string]> {
  const nameOf = (option: string): string | undefined =>
    Object.hasOwn(names, option) ? names[option] : undefined;
  // A value such as `www.out/x` of an unknown option is no link, where the command has a whole one.
  const hasWholeLink = words.some((word) => /^\w+:\/\//.test(word));
  let mayBeValue = false;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, long, value] = /^--([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (long !== undefined) {
      const option = nameOf(long) ?? long;
      yield [option, value ?? (TAKES_VALUE.test(option) ? (words.shift() ?? '') : '')];
    } else if (word === '>') yield ['output', words.shift() ?? ''];
    else if (word.startsWith('-')) {
      // Short options run together, and the first that takes a value takes the rest: `-sLofile`.
      const letters = [...word.slice(1)];
      for (let letter = letters.shift(); letter; letter = letters.shift()) {
        const option = nameOf(letter);
        const takesValue = option ?? others.includes(letter);
        yield [option ?? letter, takesValue ? letters.splice(0).join('') || (words.shift() ?? '') : ''];
      }
    } else if (startsLikeLink(word) && !(mayBeValue && hasWholeLink && !word.includes('://')))
      yield ['url', word];
    mayBeValue = long !== undefined && value === undefined;
  }
}

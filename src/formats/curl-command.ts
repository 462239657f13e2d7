import { parse, type ParseEntry } from 'shell-quote';
import type { FileSpec } from '../model/download';
import { ProblemError } from '../model/problem';
import { unusable, type LinkSet } from './link-set';
import { expandRanges } from './range-pattern';
import { addHeader, addLogin } from './request-header';
import { startsLikeLink, typedLink } from './typed-link';

export const CURL_START = /^(?:[$>] )?(?:sudo +)?curl(?:\.exe)?\s+(?=[-"'^$]|\S+[:/])/i;

const MAX_COMMAND_LENGTH = 100_000;
const LONG_NAMES: Record<string, string> = {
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
};
const SENDS_BODY = /^(data.*|form.*|json|upload-file)$/;
const TAKES_VALUE =
  /^(header|cookie|user-agent|referer|user|output|request|url|proxy|doh-url|oauth2-bearer)$/;
/** What these ask for is what a download does anyway. */
const IMPLIED = /^(compressed|location|globoff|remote-name|silent|fail|http[\d.]+|[LgOJsSfC#])$/;

/** The files that a line's curl commands fetch. They are only read. */
export function readCurlCommands(command: string, found: LinkSet): FileSpec[] {
  if (command.length > MAX_COMMAND_LENGTH)
    throw unusable(
      'This command is far longer than a request for a file. Copy the GET request for the file.',
    );
  return commandsOf(command.replace(CURL_START, '')).flatMap((words) => filesOf(words, found));
}

function filesOf(words: string[], found: LinkSet): FileSpec[] {
  const shared: FileSpec = { url: '' };
  const hasRanges = !words.some((word) => word === '--globoff' || /^-[a-zA-Z]{0,4}g$/.test(word));
  const links: string[] = [];
  const outputs: string[] = [];
  for (const [option, value] of optionsOf(words)) {
    if (SENDS_BODY.test(option) || (option === 'request' && value.toUpperCase() !== 'GET'))
      throw unusable(
        'This command sends data instead of fetching a file. Copy the GET request for the file.',
      );
    if (option === 'url') links.push(value);
    else if (option === 'output') outputs.push(value);
    else if (option === 'header') addHeader(shared, value);
    else if (option === 'user') addLogin(shared, value);
    else if (option === 'oauth2-bearer') addHeader(shared, `authorization: Bearer ${value}`);
    else if (option === 'referer' || option === 'user-agent' || (option === 'cookie' && value.includes('=')))
      addHeader(shared, `${option}: ${value}`);
    else if (option !== 'request' && !IMPLIED.test(option))
      found.note('These curl options were ignored', (option.length > 1 ? '--' : '-') + option);
  }
  if (links.length === 0) throw unusable('This curl command has no link. Copy the whole command again.');
  return links.flatMap((link, index) => {
    const output = outputs[index]?.split(/[/\\]/).at(-1);
    // Browsers escape the brackets that curl would take for a range.
    const urls = (hasRanges ? expandRanges(link) : [link]).map((url) =>
      typedLink(url.replace(/\\([[\]{}])/g, '$1')),
    );
    const name = urls.length === 1 && output !== '-' ? output : undefined;
    return urls.map((url) => ({ ...shared, url, ...(name && { name }) }));
  });
}

function* optionsOf(words: string[]): Generator<[option: string, value: string]> {
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word.startsWith('--')) {
      yield [word.slice(2), TAKES_VALUE.test(word.slice(2)) ? (words.shift() ?? '') : ''];
    } else if (word.startsWith('-')) {
      // Short options run together, and the first that takes a value takes the rest: `-sLofile`.
      const letters = [...word.slice(1)];
      for (let letter = letters.shift(); letter; letter = letters.shift()) {
        const long = LONG_NAMES[letter];
        yield long ? [long, letters.splice(0).join('') || (words.shift() ?? '')] : [letter, ''];
      }
    } else if (startsLikeLink(word)) yield ['url', word];
  }
}

/** Each curl command's words, without the program's name. */
function commandsOf(command: string): string[][] {
  return /^\^"|\s\^"|\^$/m.test(command) && !/^\$?'/.test(command)
    ? [cmdWords(command)]
    : bashCommands(command);
}

function bashCommands(command: string): string[][] {
  let words = ['curl'];
  const commands = [words];
  const entries = shellEntries(command);
  for (const entry of entries) {
    if (typeof entry === 'string') words.push(entry);
    else if ('pattern' in entry) words.push(entry.pattern);
    else if ('op' in entry && entry.op === '&' && entry !== entries.at(-1))
      throw unusable(
        'This command has an & outside quotes, which cuts its link short. Put the link in quotes.',
      );
    else commands.push((words = []));
  }
  return commands.filter(([program]) => program === 'curl').map((all) => all.slice(1));
}

function shellEntries(command: string): ParseEntry[] {
  const refuse = (variable: string): never => {
    throw unusable(`This command uses the shell variable ${variable}. Put its value in its place.`);
  };
  try {
    return parse(command, (name) => (name ? refuse(`$${name}`) : undefined));
  } catch (error) {
    if (error instanceof ProblemError) throw error;
    return refuse('${…}');
  }
}

/** cmd.exe removes the carets; the program then splits at spaces outside quotes. */
function cmdWords(command: string): string[] {
  const plain = command.replace(/\^\n/g, '').replace(/\^(.)/g, '$1');
  return (plain.match(/(?:"(?:\\.|[^"\\])*"|[^\s"])+/g) ?? []).map((word) =>
    word.replace(/\\(["\\])|"/g, '$1'),
  );
}

import { parse, type ParseEntry } from 'shell-quote';
import { ProblemError } from '../../model/problem';
import { unusable } from '../unusable';

const MAX_COMMAND_LENGTH = 100_000;

/** The words of each command in a line of bash or cmd.exe. `variables` are those that earlier lines have set. */
export function commandsOf(line: string, variables: ReadonlyMap<string, string>): string[][] {
  if (line.length > MAX_COMMAND_LENGTH)
    throw unusable(
      'This command is far longer than a request for a file. Copy the GET request for the file.',
    );
  return /\s\^"|\^$/m.test(line) && !/^\S+\s+\$?'/.test(line)
    ? [cmdWords(line)]
    : bashCommands(line, variables);
}

function bashCommands(line: string, variables: ReadonlyMap<string, string>): string[][] {
  let words: string[] = [];
  const commands = [words];
  const entries = shellEntries(line, variables);
  for (const entry of entries) {
    if (typeof entry === 'string') words.push(entry);
    else if ('pattern' in entry) words.push(entry.pattern);
    else if ('op' in entry && entry.op === '&' && entry !== entries.at(-1))
      throw unusable(
        'This command has an & outside quotes, which cuts its link short. Put the link in quotes.',
      );
    // What follows `>` is the file that the command's output goes to.
    else if ('op' in entry && entry.op === '>' && words.at(-1) !== '2') words.push('>');
    else commands.push((words = []));
  }
  return commands;
}

function shellEntries(line: string, variables: ReadonlyMap<string, string>): ParseEntry[] {
  const refuse = (variable: string): never => {
    throw unusable(`This command uses the shell variable ${variable}. Put its value in its place.`);
  };
  try {
    return parse(line, (name) => (name ? (variables.get(name) ?? refuse(`$${name}`)) : undefined));
  } catch (error) {
    if (error instanceof ProblemError) throw error;
    return refuse('${…}');
  }
}

/** cmd.exe removes the carets; the program then splits at spaces outside quotes. */
function cmdWords(line: string): string[] {
  const plain = line.replace(/\^\n/g, '').replace(/\^(.)/g, '$1');
  return (plain.match(/(?:"(?:\\.|[^"\\])*"|[^\s"])+/g) ?? []).map((word) =>
    word.replace(/\\(["\\])|"/g, '$1'),
  );
}

import { constants } from 'node:os';
import { basename } from 'node:path';
import { CommanderError, type Command } from 'commander';
import { textToShare } from '../../../formats/links/link-secrets';
import { unusable } from '../../../formats/unusable';
import { ProblemError } from '../../../model/problem';
import { causeOf } from '../../../text/causes';
import type { FileResult, List } from '../download/types';
import { download } from '../library';
import type { Options } from '../library/api';
import { readText } from '../library/read-text';
import { getCommand, reapCommand, type GetFlags, type ReapFlags, type SharedFlags } from './flags';
import { limitHeapFor } from './heap';
import { linesOutput } from './lines';
import type { Output } from './output';
import { printable, type Verb } from './words';

const EXIT = { right: 0, notRight: 1, wrongCall: 2 };
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** `keepbytes get` and `keepbytes reap`. Ends the process. */
export async function runInTerminal(verb: Verb, args: string[]): Promise<void> {
  // A reader that has gone, such as `head`, must not cost the download.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  const code = await run(verb, args).catch((error: unknown) => refuse(verb, error));
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))),
  );
  process.exit(code);
}

async function run(verb: Verb, args: string[]): Promise<number> {
  const command = (verb === 'get' ? getCommand : reapCommand)();
  command
    .exitOverride()
    .configureOutput({ outputError: () => undefined })
    .parse(args, { from: 'user' });
  const flags = command.opts<SharedFlags>();
  const work = await (verb === 'get' ? getting : reaping)(command);
  const hasBars =
    process.stdout.isTTY &&
    process.env.TERM !== 'dumb' &&
    !flags.json &&
    !flags.quiet &&
    !command.opts<GetFlags>().list;
  const output = hasBars ? (await import('./bars')).barsOutput(verb) : linesOutput(verb, flags);

  const stopping = new AbortController();
  for (const name of STOP_SIGNALS)
    process.on(name, () => {
      const code = 128 + constants.signals[name];
      // `npm` and `timeout` pass on a signal that this process has had already, so a second one only sets a limit.
      if (stopping.signal.aborted) setTimeout(() => process.exit(code), 1000);
      stopping.abort(code);
    });
  try {
    const results = await work(optionsOf(flags, output, stopping.signal));
    output.close('done');
    return results.some(({ state }) => state === 'failed') ? EXIT.notRight : EXIT.right;
  } catch (error) {
    output.close(stopping.signal.aborted ? 'interrupted' : 'refused');
    if (!stopping.signal.aborted) throw error;
    return stopping.signal.reason as number;
  }
}

type Work = (options: Options) => Promise<FileResult[]>;

async function getting(command: Command): Promise<Work> {
  const { inputFile = [], mirror, out, checksum, hfCache, startOver, ...flags } = command.opts<GetFlags>();
  if (command.args.length + inputFile.length === 0)
    throw unusable('Give a link, or a file of links with -i.');
  if (out === '-')
    throw unusable('A file gets its name only once it is checked, so it cannot go to standard output.');
  const lists: List[] = [];
  for (const path of inputFile)
    lists.push({ name: path === '-' ? 'Standard input' : basename(path), text: await readText(path) });
  const own = {
    mirrors: mirror,
    out,
    checksum,
    hfCache,
    startOver,
    continue: flags.continue,
    delete: flags.delete,
    list: flags.list,
    settings: { sorting: { usual: Boolean(flags.sort), rules: flags.folderRule ?? [] } },
    videos: flags.videos,
    quality: flags.quality,
  };
  return (options) => download([...command.args, ...lists], { ...options, ...own });
}

async function reaping(command: Command): Promise<Work> {
  const { reap } = await import('./reap');
  return (options) => reap(command.args[0]!, command.opts<ReapFlags>(), options);
}

function optionsOf(flags: SharedFlags, output: Output, signal: AbortSignal): Options {
  const { dir, include, exclude, connections, limitRate, giveUpAfter, overwrite, accept } = flags;
  return {
    ...{ dir, include, exclude, connections, limitRate, giveUpAfter, overwrite, accept },
    headers: flags.header,
    allowHosts: flags.allowHost,
    netrc: flags.netrc && flags.netrcFile,
    cookieFile: flags.loadCookies,
    signal,
    onProgress(progress) {
      limitHeapFor(progress.total);
      output.progress(progress);
    },
    onResult: output.result,
    onNote: output.note,
  };
}

function refuse(verb: Verb, error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT.right;
  const isWrongCall = error instanceof CommanderError || error instanceof ProblemError;
  const text =
    error instanceof ProblemError
      ? causeOf(error.problem)
      : // The value of an unknown flag may be a password.
        (error as Error).message
          .replace(/^error: /, '')
          .replace(/(?<=^unknown option '(--[^=']+|-\w))(?:(?<='-\w)|=).*(?=')/, '');
  const hint = isWrongCall ? `See keepbytes ${verb} --help.\n` : '';
  process.stderr.write(`keepbytes: ${printable(textToShare(text.replace('\n(Did', ' (Did')))}\n${hint}`);
  return isWrongCall ? EXIT.wrongCall : EXIT.notRight;
}

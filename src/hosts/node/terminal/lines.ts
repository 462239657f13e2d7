import { textToShare } from '../../../formats/links/link-secrets';
import type { FileResult } from '../download/types';
import type { SharedFlags } from './flags';
import { INTERRUPTED, nameOf, Totals, type Output } from './output';
import { explain, printable, type Verb } from './words';

/** One line for each file on standard output. All else goes to standard error. */
export function linesOutput(verb: Verb, { json, quiet }: SharedFlags): Output {
  const totals = new Totals();
  /** The causes of waiting that have been told, since a log should not repeat them at each try. */
  const told = new Set<string>();
  let unwritten = '';

  function flush(): void {
    if (unwritten) process.stdout.write(unwritten);
    unwritten = '';
  }

  function note(text: string): void {
    flush();
    if (!quiet) process.stderr.write(`${printable(textToShare(text))}\n`);
  }

  return {
    note,
    progress({ files }) {
      for (const { cause } of files)
        if (cause && told.size < told.add(cause).size) note(`${cause} KeepBytes keeps trying.`);
    },
    result(result) {
      totals.add(result);
      if (quiet && result.state !== 'failed' && result.state !== 'listed') return;
      // Thousands of small files would otherwise cost a system call each.
      if (!unwritten) setImmediate(flush);
      unwritten += `${(json ? jsonLine : plainLine)(result, verb)}\n`;
    },
    close: (ending) =>
      ending === 'refused' ? flush() : note(ending === 'done' ? `${totals}.` : INTERRUPTED),
  };
}

function plainLine(result: FileResult, verb: Verb): string {
  const { state, proof = '-', size = '-' } = result;
  const words = state === 'failed' ? Object.values(explain(result, verb)) : [];
  return [state, proof, String(size), nameOf(result), ...words].map(printable).join('\t');
}

function jsonLine(result: FileResult, verb: Verb): string {
  const { link, path, state, proof, size, sha256, failure, kept } = result;
  const { cause, next } = state === 'failed' ? explain(result, verb) : { cause: null, next: null };
  const fields = { link, path, state, proof, size, sha256, cause, next, kind: failure?.kind, kept };
  return printable(JSON.stringify(fields, (_, value: unknown) => value ?? null));
}

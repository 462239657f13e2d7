import { checksumLinkIn, importChecksums } from '../../../app/adding/checksums';
import { withOptions } from '../../../app/adding/options';
import { toldApart } from '../../../formats/files/file-place';
import { readImported } from '../../../formats/lists/imported-file';
import { checkCount, type Rejected } from '../../../formats/lists/link-set';
import { unusable } from '../../../formats/unusable';
import type { FileSpec } from '../../../model/download';
import { sendTo, type Run } from './run';
import type { Links, List } from './types';

/** What the links and lists say, with the options. Throws for a wrong call. */
export async function readLinks(
  run: Run,
  links: Links,
): Promise<{ files: FileSpec[]; rejected: Rejected[] }> {
  const { options } = run;
  const context = { send: sendTo(run) };
  const given = typeof links === 'string' ? [links] : links;
  const typed = given.filter((each) => typeof each === 'string').join('\n');
  const texts: (Partial<List> & { text: string })[] = given.filter((each) => typeof each !== 'string');
  let files: FileSpec[] = [];
  let rejected: Rejected[] = [];
  for (const { name, text } of typed.trim() ? [{ name: undefined, text: typed }, ...texts] : texts) {
    const read = readImported(text, name);
    if (read.kind === 'checksums') {
      await importChecksums(context, read, name);
      if (read.signed) run.note(`The PGP signature of ${name ?? 'the checksums'} is not checked.`);
    } else if (read.question)
      throw unusable(
        `${read.question.doubt} Give the table a first line that names its columns, such as url,name,sha256.`,
      );
    else {
      [files, rejected] = [files.concat(read.files), rejected.concat(read.rejected)];
      read.notes.forEach(run.note);
    }
  }
  if (files.length + rejected.length === 0) throw unusable('No link was given.');
  checkCount(files.length);

  run.allow(checksumLinkIn(options.checksum ?? '') ?? '');
  const { out: name, checksum, headers = [], mirrors = [] } = options;
  const typedOptions = { name, checksum, headers: headers.join('\n'), mirrors: mirrors.join('\n') };
  files = await run.unlessAborted(withOptions(context, files, typedOptions, () => undefined));
  for (const { url, mirrors = [], suppliedBy } of files)
    if (suppliedBy === undefined) [url, ...mirrors].forEach(run.allow);
  return { files: toldApart(files), rejected };
}

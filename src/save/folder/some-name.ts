import { numbered } from '../../formats/files/paths';
import { FolderError } from '../../storage/folder';

/** This many numbers in a row that all seem to be of the other kind, file or folder, mean a refused name. */
const MOST_MISMATCHES = 8;

/**
 * Chromium refuses some extensions (.lnk, .scf, .url), some letters and first or last characters, and without a UTF-8
 * locale all that is not ASCII. Percent-encoding keeps such names apart, and can be undone.
 */
function formsOf(name: string): string[] {
  const encoded = name.replace(/[^ -~\p{Surrogate}]+/gu, encodeURIComponent);
  const withoutExtension = (form: string): string => form.replace(/\.(?=[^.]*$)/, '_');
  const plainest = `_${name.replace(/[^\w-]/g, '_')}`;
  const fitting = [withoutExtension(name), encoded, withoutExtension(encoded)].filter(
    ({ length }) => length <= Math.max(name.length, 200),
  );
  return [...new Set([name, ...fitting, plainest])];
}

/** Tries `use` with the name, then plainer forms if the folder refuses it, and numbers while it is taken. */
export async function underSomeName<Result>(
  name: string,
  signal: AbortSignal,
  use: (name: string, number: number) => Promise<Result | undefined>,
): Promise<Result> {
  let refusal: unknown;
  for (const form of formsOf(name))
    for (let number = 1, mismatches = 0; mismatches < MOST_MISMATCHES; number++) {
      signal.throwIfAborted();
      try {
        const result = await use(numbered(form, number), number);
        if (result) return result;
        mismatches = 0;
      } catch (error) {
        refusal = error;
        const failure = error instanceof FolderError && error.failure;
        if (failure === 'refused-name') break;
        if (failure !== 'other-kind') throw error;
        mismatches++;
      }
    }
  throw refusal;
}

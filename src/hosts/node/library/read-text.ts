import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { readFileText } from '../../../formats/lists/imported-file';
import { unusable } from '../../../formats/unusable';

/** A file that the user named, in the encodings that Import reads. `-` is standard input. */
export async function readText(path: string): Promise<string> {
  const name = path === '-' ? 'Standard input' : path;
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch(
    ({ errno = 0, message }: NodeJS.ErrnoException) => {
      throw unusable(`${name} cannot be read: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`);
    },
  );
  return readFileText({ name, size: bytes.length, arrayBuffer: async () => new Uint8Array(bytes).buffer });
}

import { safeName } from '../../formats/files/file-name';
import type { Written } from '../../storage/written';
import { EVERYTHING, type RememberedFolder } from '../destinations';

interface Named {
  id: string;
  name: string;
}

/** The job's name, with a number where another job has had that name. It keeps it from then on. */
export function subfolderOf(written: Written, { id, name }: Named): Promise<string> {
  return written.subfolder(id, safeName(name));
}

/** A job gets a subfolder, unless the folder is its alone. */
export async function prefixIn(
  written: Written,
  { key, shared }: Pick<RememberedFolder, 'key' | 'shared'>,
  job: Named,
): Promise<string> {
  return key === EVERYTHING || shared ? `${await subfolderOf(written, job)}/` : '';
}

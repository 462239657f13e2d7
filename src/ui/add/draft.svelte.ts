import type { ChecksumFile } from '../../formats/checksum-file';
import type { FileSpec } from '../../model/download';
import type { Problem } from '../../model/problem';

/** A pasted link that differs from the unfinished download `url` only in its signature. */
export interface Resigned {
  url: string;
  file: FileSpec;
}

/** What stands in the Links form, and what came of the last try. */
class Draft {
  links = $state('');
  optionsOpen = $state(false);
  checksum = $state('');
  mirrors = $state('');
  partial = $state.raw<File>();
  /** The last imported checksum file, which also applies to links added after it. */
  importedChecksums?: ChecksumFile;

  /** How many additions are under way. */
  busy = $state(0);
  problems: Problem[] = $state.raw([]);
  notes: string[] = $state.raw([]);
  resigned: Resigned[] = $state.raw([]);

  /** Puts text in the box without sending anything. */
  append(text: string): void {
    this.links = [this.links.trim(), text.trim()].filter(Boolean).join('\n');
  }

  clearOptions(): void {
    this.checksum = this.mirrors = '';
    this.partial = undefined;
  }
}

export const draft = new Draft();

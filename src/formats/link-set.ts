import type { FileSpec } from '../model/download';
import { ProblemError, type Problem } from '../model/problem';

export const MAX_LINKS = 100_000;
export const MAX_LIST_BYTES = 50_000_000;

export interface Rejected {
  /** The line or command as it was given, to put back in the box. */
  text: string;
  problem: Problem;
}

export interface LinkList {
  files: FileSpec[];
  rejected: Rejected[];
  /** Sentences on what was left out, or read in a way that the user may not expect. */
  notes: string[];
}

const NAMES_IN_A_NOTE = 8;
const MAX_REJECTED = 1000;

/** Gathers what a reader of any list format finds. */
export class LinkSet {
  private readonly files = new Map<string, FileSpec>();
  private readonly rejected: Rejected[] = [];
  private unshown = 0;
  private readonly notes = new Map<string, Set<string>>();

  /** A link given twice is one file, with what either mention says of it. */
  add(file: FileSpec): void {
    const first = this.files.get(file.url);
    if (first?.name && file.name && first.name !== file.name)
      return this.note('Left out, since another file has the same link', file.name);
    this.files.set(file.url, { ...file, ...first });
    checkCount(this.files.size);
  }

  reject(text: string, problem: Problem): void {
    if (this.rejected.length < MAX_REJECTED) this.rejected.push({ text, problem });
    else this.unshown++;
  }

  /** Notes with one `topic` become one sentence that lists their subjects. */
  note(topic: string, subject: string): void {
    this.notes.set(topic, (this.notes.get(topic) ?? new Set<string>()).add(subject.slice(0, 120)));
  }

  toList(): LinkList {
    const notes = [...this.notes].map(([topic, subjects]) => {
      const more = subjects.size - NAMES_IN_A_NOTE;
      return `${topic}: ${[...subjects].slice(0, NAMES_IN_A_NOTE).join(', ')}${more > 0 ? ` and ${more} more` : ''}.`;
    });
    if (this.unshown > 0) notes.push(`${this.unshown} more lines could not be used, and are not shown.`);
    return { files: [...this.files.values()], rejected: this.rejected, notes };
  }
}

export function checkCount(links: number): void {
  if (links > MAX_LINKS) throw new ProblemError({ kind: 'too-many-links', limit: MAX_LINKS });
}

export function checkListSize(bytes: number): void {
  if (bytes > MAX_LIST_BYTES) throw new ProblemError({ kind: 'list-too-large', limit: MAX_LIST_BYTES });
}

/** For an entry that is understood but cannot be used. `detail` is a sentence with the cause and the fix. */
export function unusable(detail: string): ProblemError {
  return new ProblemError({ kind: 'unusable-entry', detail });
}

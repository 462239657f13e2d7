import { strongest } from '../../model/checksum';
import type { FileSpec } from '../../model/download';
import { MASK } from '../../model/link';
import { ProblemError, type Problem } from '../../model/problem';
import { checksumInLink } from '../checksums/checksum-text';
import { expectedPath } from '../files/file-place';
import type { Column, Roles } from './tables/manifest-columns';
import { unusable } from '../unusable';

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
  /** Each link and each unusable line, as often and in the order that they stood. Without it, `files` and then `rejected`. */
  given?: (string | Rejected)[];
  /** Sentences on what was left out, or read in a way that the user may not expect. */
  notes: string[];
  /** A table that could be read in several ways. Nothing is to start until the user has said which. */
  question?: { doubt: string; columns: Column[] };
  /** It is the file of Export results, less what had finished. */
  isResults?: boolean;
}

const NAMES_IN_A_NOTE = 12;
const MAX_REJECTED = 1000;

/** Gathers what a reader of any list format finds. */
export class LinkSet {
  private readonly files = new Map<string, FileSpec>();
  private readonly rejected: Rejected[] = [];
  private readonly given: (string | Rejected)[] = [];
  private unshown = 0;
  private readonly notes = new Map<string, Set<string>>();
  private readonly counts = new Map<string, number>();
  private readonly places = new Set<string>();
  question: LinkList['question'];
  isResults?: boolean;

  constructor(readonly roles?: Roles) {}

  /** A link given twice is one file, with what either mention says of it. Throws a `ProblemError` if they disagree. */
  add(file: FileSpec): void {
    const inLink = checksumInLink(file.url);
    const link = inLink ? file.url.replace(/#.*/, '') : file.url;
    // Different links may look alike once they are masked.
    const key = this.isResults && link.includes(MASK) ? `${link} ${this.files.size}` : link;
    const first = this.files.get(key);
    const checksums = [first?.checksum, file.checksum, inLink].filter((checksum) => checksum !== undefined);
    const checksum = strongest(checksums);
    if (checksums.some(({ algorithm, hex }) => algorithm === checksum?.algorithm && hex !== checksum.hex))
      throw unusable(
        `The link of ${expectedPath(file)} is given two different checksums. Remove the wrong one.`,
      );
    const merged = { ...file, ...first, ...(checksum && { checksum }) };
    if (first && (first.name ?? first.folder) && (file.name ?? file.folder))
      this.addCopy(first, expectedPath(file));
    this.files.set(key, first?.copies ? { ...first, checksum } : merged);
    checkCount(this.files.size + this.places.size);
    this.given.push(file.url);
  }

  private addCopy(file: FileSpec, path: string): void {
    if (path === expectedPath(file) || this.places.has(`${file.url} ${path}`)) return;
    this.places.add(`${file.url} ${path}`);
    (file.copies ??= []).push(path);
    this.note('Fetched once, and also saved to a folder or ZIP under another path for the same link', path);
  }

  /** Rejects one entry where `read` finds that it cannot be used. */
  attempt(read: () => void, text: () => string): void {
    try {
      read();
    } catch (error) {
      if (!(error instanceof ProblemError) || error.problem.kind === 'too-many-links') throw error;
      this.reject(text(), error.problem);
    }
  }

  reject(text: string, problem: Problem): void {
    if (this.given.length < 2 * MAX_LINKS) this.given.push({ text, problem });
    if (this.rejected.length < MAX_REJECTED) this.rejected.push({ text, problem });
    else this.unshown++;
  }

  /** Notes with one `topic` become one sentence that lists their subjects. */
  note(topic: string, subject: string): void {
    this.notes.set(topic, (this.notes.get(topic) ?? new Set<string>()).add(subject.slice(0, 120)));
  }

  count(topic: string): void {
    this.counts.set(topic, (this.counts.get(topic) ?? 0) + 1);
  }

  toList(): LinkList {
    const notes = [...this.notes].flatMap(([topic, subjects]) => sentenceOf(topic, [...subjects]));
    for (const [topic, count] of this.counts) notes.push(`${topic}: ${count}.`);
    if (this.unshown > 0) notes.push(`${this.unshown} more lines could not be used, and are not shown.`);
    const { rejected, given, question, isResults } = this;
    return { files: [...this.files.values()], rejected, given, notes, question, isResults };
  }
}

/** One sentence that lists the first subjects, or none if there are none. */
export function sentenceOf(topic: string, subjects: string[]): string[] {
  const more = subjects.length - NAMES_IN_A_NOTE;
  const listed = `${subjects.slice(0, NAMES_IN_A_NOTE).join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
  return subjects.length > 0 ? [`${topic}: ${listed}.`] : [];
}

export function checkCount(links: number): void {
  if (links > MAX_LINKS) throw new ProblemError({ kind: 'too-many-links', limit: MAX_LINKS });
}

export function checkListSize(bytes: number): void {
  if (bytes > MAX_LIST_BYTES) throw new ProblemError({ kind: 'list-too-large', limit: MAX_LIST_BYTES });
}

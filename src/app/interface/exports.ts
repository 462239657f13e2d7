import type { Problem } from '../../model/problem';
import type { RowId } from '../../model/row';

/** Each hands a small file to the host's downloads. Rows are in the order of the list. */
export interface ExportCommands {
  /** A CSV line for each link that was given. */
  exportResults(input: { rows: readonly RowId[] }): void;
  exportSums(input: { rows: readonly RowId[] }): void;
  /** The whole list, in a form that Import reads back. */
  exportQueue(input: object): void;
  /** `describe` gives the front end's words for why a link is broken. */
  exportBrokenLinks(input: { id: string; describe(problem: Problem): string }): void;
}

export interface ExportQueries {
  /** As they are, signatures included, since they are wanted for use. */
  links(input: { rows: readonly RowId[] }): string[];
}

/** `lacks` of the `saved` files have no known hash or place, or failed their checksum. */
export interface ExportNotice {
  kind: 'sums-incomplete';
  saved: number;
  lacks: number;
}

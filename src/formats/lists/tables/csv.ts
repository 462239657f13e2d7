import { csvFormatRows } from 'd3-dsv';

/**
 * A table that is safe to open in a spreadsheet. A cell that would be read as a formula gets an apostrophe before
 * it, and the byte order mark tells Excel that the text is UTF-8.
 */
export function csvOf(rows: readonly (readonly (string | number | undefined)[])[]): Blob {
  const cells = rows.map((row) =>
    // Where `;` or a tab is the separator, a spreadsheet begins a new cell there, whatever the quotes say.
    row.map((cell) => String(cell ?? '').replace(/(^|[;\t\r\n])(?=[ "]*[=+\-@])/g, "$1'")),
  );
  return new Blob(['\ufeff', csvFormatRows(cells), '\n']);
}

import { strongest, type Digest } from '../../../model/checksum';
import type { FileSpec } from '../../../model/download';
import { givenChecksum } from '../../checksums/checksum-text';
import { fileNameOf, splitExtension } from '../../files/file-name';
import { placeOf } from '../../files/file-place';
import { linksInCell } from '../line-links';
import type { LinkSet } from '../link-set';
import {
  bytesIn,
  isBlank,
  looksLikeFileName,
  understand,
  type Column,
  type Role,
  type Roles,
} from './manifest-columns';
import { expandRanges } from '../range-pattern';
import { addHeader } from '../../http/request-header';
import { startsLikeLink, typedLink } from '../../links/typed-link';
import { unusable } from '../../unusable';

/** The columns by which the file of Export results is known. */
const RESULTS = ['state', 'proof', 'cause'];

/** Rows that give links their names, checksums, sizes and mirrors, whether from a table or from JSON. */
export class Manifest {
  readonly columns: Column[];
  /** In exported results, the column of states. */
  private readonly state?: number;

  constructor(
    titles: string[] | undefined,
    rows: string[][],
    private readonly found: LinkSet,
  ) {
    const lower = titles?.map((title) => title.toLowerCase()) ?? [];
    if (RESULTS.every((title) => lower.includes(title))) this.state = lower.indexOf('state');
    const roles = this.state === undefined ? found.roles : rolesInResults(titles ?? []);
    const { columns, doubt } = understand(titles, rows, roles);
    this.columns = columns;
    if (doubt) found.question ??= { doubt, columns };
    if (this.state !== undefined) found.isResults = true;
    else
      for (const { title, role, samples } of columns) {
        const label = titles ? `“${title}”` : `${title} (${samples[0]?.slice(0, 24)})`;
        if (role === 'unused') found.note('Columns not used', label);
        else found.note('Columns read', `${titles ? label : title} as ${role}`);
      }
  }

  /** Throws a `ProblemError` rather than start a file without what its row says of it. */
  read(row: string[]): void {
    if (this.state !== undefined && /^(complete|saving|saved)$/i.test(row[this.state] ?? ''))
      return this.found.count('Finished already, and not fetched again');
    const files = this.columns
      .filter(({ role }) => role === 'link')
      .flatMap((link) => this.filesOf(row, link));
    if (this.state !== undefined && files.some(({ folder }) => folder))
      return this.found.note(
        'Sites were not retried, since a reap resumes from its own row',
        files[0]?.url ?? '',
      );
    if (files.length === 0)
      throw unusable(
        `The row “${row.filter(Boolean).join(', ').slice(0, 80)}” has no link. Give it one, or remove it.`,
      );
    for (const file of files) this.found.add(file);
  }

  private filesOf(row: string[], link: Column): FileSpec[] {
    // A spreadsheet's guard against formulas is no part of the value.
    const cellOf = ({ index }: Column): string => (row[index] ?? '').replace(/^'(?=[-=+@\t\r'])/, '');
    const filled = (role: Role): Column[] =>
      this.columns.filter(
        (column) => column.role === role && (column.link ?? link) === link && !isBlank(cellOf(column)),
      );
    const first = (role: Role): string => filled(role).map(cellOf)[0] ?? '';

    const linkColumns = isBlank(cellOf(link)) ? filled('mirror') : [link, ...filled('mirror')];
    const [urls = [], ...others] = linkColumns.map((column) => linksOf(cellOf(column)));
    const mirrors = others.flat();
    const hashes = filled('checksum').map((column) => {
      const label = /^.+$/.exec(first('algorithm'))?.[0] ?? /md ?5|sha ?(1|256|512)/.exec(column.words)?.[0];
      return urls.length > 0
        ? partsOf(cellOf(column), /[;,|\n]|(?<=[\da-f]{32}) +(?=[\da-f]{32})/i).map((hash) =>
            givenChecksum(hash, label),
          )
        : [];
    });
    const isOneFile = hashes.length > 0 && hashes.every(({ length }) => length === 1);
    if (
      isOneFile &&
      (new Set(urls.map((url) => fileNameOf(url))).size === 1 || partsOf(first('name')).length === 1)
    )
      mirrors.unshift(...urls.splice(1));
    const pairUp = (parts: unknown[]): boolean => parts.length === 0 || parts.length === urls.length;
    // One file may have a checksum of each algorithm.
    const areDistinct = (all: Digest[]): boolean =>
      new Set(all.map(({ algorithm }) => algorithm)).size === all.length;
    if (!(urls.length > 1 ? [mirrors, ...hashes].every(pairUp) : hashes.every(areDistinct)))
      throw unusable(
        `The row of ${fileNameOf(urls[0] ?? '')} has not as many checksums or mirrors as links. Give each link a row of its own.`,
      );

    const names = this.oneEach(first('name'), urls, 'Names that fit no single link were not used');
    const sizes = this.oneEach(first('size'), urls, 'Sizes that fit no single link were not used');
    return urls.flatMap((url, place) => {
      const file: FileSpec = {
        url,
        ...placeOf(first('folder'), nameFor(url, names[place] ?? '', filled('name')[0])),
      };
      const checksum = strongest(hashes.flatMap((all) => (urls.length > 1 ? (all[place] ?? []) : all)));
      if (checksum) file.checksum = checksum;
      const size = bytesIn(sizes[place] ?? '');
      if (size !== undefined) file.size = size;
      else if (sizes[place]) this.found.note('Sizes that are no number of bytes were not used', sizes[place]);
      if (mirrors.length > 0) file.mirrors = urls.length > 1 ? mirrors.slice(place, place + 1) : mirrors;
      if (first('referer')) addHeader(file, `referer: ${first('referer')}`);
      return file.name || checksum || file.size ? file : expandRanges(url).map((url) => ({ ...file, url }));
    });
  }

  private oneEach(cell: string, urls: string[], otherwise: string): string[] {
    const parts = urls.length > 1 ? partsOf(cell) : [cell];
    if (parts.length === urls.length) return parts;
    if (cell && urls.length > 0) this.found.note(otherwise, cell);
    return [];
  }
}

/** A cause may quote a link, and a saved path begins with its folder or ZIP. Earlier releases had no `file`. */
function rolesInResults(titles: string[]): Roles {
  const roles = new Map<string, Role>([['cause', 'unused']]);
  return titles.includes('file') ? roles.set('file', 'name').set('saved path', 'unused') : roles;
}

function partsOf(cell: string, separator = /[;,|\n]/): string[] {
  return cell
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
}

function linksOf(cell: string): string[] {
  // In a query, a comma is more likely part of the link.
  const parts = partsOf(cell, cell.includes('?') ? /[;|\n]|, / : undefined);
  const links = (parts.length > 1 && parts.every(startsLikeLink) ? parts : [cell]).flatMap(linksInCell);
  return (links.length > 0 ? links : [cell]).map(typedLink);
}

/** Under a plain `name`, "Annual report" is a title, and the file keeps its link's extension. */
function nameFor(url: string, name: string, column?: Column): string {
  const isTitle =
    column?.words === 'name' && !looksLikeFileName(name) && !column.samples.some(looksLikeFileName);
  const extension = isTitle ? splitExtension(fileNameOf(url))[1] : '';
  return name && !name.endsWith(extension) && !/php|asp|jsp|cgi/i.test(extension) ? name + extension : name;
}

import type { Rejected } from '../../formats/lists/link-set';
import { keyOf } from '../../model/link';
import type { Problem } from '../../model/problem';
import { rowIdOf, type Addition, type GivenLink } from '../../model/addition';

/** What the results need to know of a download's or a group's row. */
export interface KnownRow {
  id: string;
  addedAt: number;
  isDownload: boolean;
  /** Links that were put in place of its own. */
  replacements: string[];
}

/** One place in the results. Without a row, nothing came of the link. */
export interface Mention<Row> {
  /** Where it is not the row's own. */
  link?: string;
  row?: Row;
  problem?: Problem;
}

/** Of a line, row or command that could not be used, only its link is kept: the rest may hold a login. */
export function unusedLink({ text, problem }: Rejected): GivenLink {
  const inLine = /[^\s"',;|<(]*:\/\/(?:(?! -|, )[^"'\t\n|>])*/.exec(text)?.[0];
  const link = (inLine ?? text.slice(text.lastIndexOf('\n') + 1)).trim().slice(0, 2000);
  return { link, problem: 'text' in problem ? { ...problem, text: link } : problem };
}

/** A link that led to the row `id`. */
export function ledTo(link: string, id: string): GivenLink {
  return link === id || keyOf(link) === id ? id : { link: keyOf(link), row: id };
}

/**
 * Every link that was given, in that order. A row that came another way, such as a reap, stands where its time puts
 * it. Links without a row belong to no selection, and so count only for the whole list.
 */
export function inGivenOrder<Row extends KnownRow>(
  rows: readonly Row[],
  additions: readonly Addition[],
  isWholeList: boolean,
): Mention<Row>[] {
  const byId = new Map([
    ...rows.flatMap((row) => row.replacements.map((link) => [link, row] as const)),
    // Where a job and a download share a link, it stands for the job.
    ...rows
      .toSorted((a, b) => Number(b.isDownload) - Number(a.isDownload))
      .map((row) => [row.id, row] as const),
  ]);
  const placed: (Mention<Row> & { at: number })[] = [];
  const mentioned = new Set<Row | undefined>();
  /** A link that stayed in the box and was tried again keeps its first place, with its last outcome. */
  const unused = new Map<string, (typeof placed)[number]>();
  for (const { at, links } of additions)
    for (const given of links) {
      const { link, problem } = typeof given === 'string' ? { link: undefined, problem: undefined } : given;
      const row = problem ? undefined : byId.get(rowIdOf(given));
      // Its download was removed, and may have been added anew since.
      if (link === undefined && (!row || (row.isDownload && row.addedAt > at))) continue;
      if (!row && !isWholeList) continue;
      const text = link ?? rowIdOf(given);
      const [mention, earlier] = [{ at, link, row, problem }, unused.get(text)];
      if (earlier && earlier.at < at) Object.assign(earlier, { link, row, problem });
      else placed.push(mention);
      if (row) unused.delete(text);
      else if (!earlier) unused.set(text, mention);
      mentioned.add(row);
    }
  const others = rows.filter((row) => !mentioned.has(row)).map((row) => ({ at: row.addedAt, row }));
  return [...placed, ...others].sort((a, b) => a.at - b.at);
}

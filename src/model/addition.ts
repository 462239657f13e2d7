import type { Problem } from './problem';

/** A plain text is the key of the download that the link became, as nearly every link does. */
export type GivenLink =
  | string
  | {
      link: string;
      /** The download or group that it led to. A collection has its row only once files are picked. */
      row?: string;
      /** Why it was not added. */
      problem?: Problem;
    };

/** One paste or import, which is kept so that the results can account for each of its links. */
export interface Addition {
  /** When it ended, so that none of its downloads is younger. */
  at: number;
  links: GivenLink[];
}

export function rowIdOf(given: GivenLink): string {
  return typeof given === 'string' ? given : (given.row ?? given.link);
}

/**
 * Each addition without the links of removed rows, or undefined where that leaves only links that never had a row.
 * A link whose last try was refused stays, since that try was not what made the row.
 */
export function withoutRows(
  all: readonly Addition[],
  removed: ReadonlySet<string>,
): (Addition | undefined)[] {
  const last = new Map<string, GivenLink>();
  for (const { links } of all)
    for (const given of links) if (removed.has(rowIdOf(given))) last.set(rowIdOf(given), given);
  const stays = (given: GivenLink): boolean =>
    !removed.has(rowIdOf(given)) ||
    (typeof given !== 'string' && given.problem !== undefined && last.get(rowIdOf(given)) === given);
  return all.map((addition) => {
    const links = addition.links.filter(stays);
    if (links.length === addition.links.length) return addition;
    return links.some((given) => typeof given === 'string' || given.row) ? { ...addition, links } : undefined;
  });
}

// Rows share bytes and never decisions, so a download runs while any row that holds it wants it.
import type { Targets } from '../../model/command';
import type { Download, UserChanges } from '../../model/download';
import { holdersOf, pausersOf, type Holder } from '../../model/sharing';
import { isUnderWay } from '../../model/status';
import type { Editor } from '../queue/tasks';
import { reinstated } from '../stored/sources';
import type { Parts } from './parts';

/** Gives the rows that the targets speak for. A key stands for the download's own row, or without one for all. */
export function rowsOf(targets: Targets): (download: Download) => Holder[] {
  if (targets === 'all') return holdersOf;
  const [keys, groups, { within }] = [new Set(targets.keys), new Set<Holder>(targets.groups), targets];
  return (download) =>
    holdersOf(download).filter(
      (row) =>
        groups.has(row) ||
        (keys.has(download.key) && (within ? row === within : row === undefined || !download.listed)),
    );
}

export function pausedBy(rows: Holder[]): UserChanges {
  return { pausedBy: rows.length > 0 ? [...new Set(rows.map((row) => row ?? ''))] : undefined };
}

/** Notes that the rows have paused the downloads, and pauses those that no row wants any longer. */
export async function pauseFor(
  { tasks }: Parts,
  editor: Editor,
  keys: readonly string[],
  rows: (download: Download) => Holder[] = () => [],
): Promise<void> {
  const pausers = (download: Download): Holder[] => [...pausersOf(download), ...rows(download)];
  const isWanted = (download: Download): boolean =>
    holdersOf(download).some((row) => !pausers(download).includes(row));
  const going = (await tasks.current(keys)).flatMap((one) => (one && isUnderWay(one.status) ? one : []));
  const keysWhere = (applies: (one: Download) => boolean): string[] =>
    going.filter(applies).map(({ key }) => key);
  await editor.edit(
    keysWhere((one) => !isWanted(one)),
    ({ status }) =>
      isUnderWay(status)
        ? { event: { type: 'pause' }, given: { forced: false }, pausedBy: undefined }
        : undefined,
  );
  // It also forgets the rows that have left.
  await editor.amend(
    keysWhere((one) => isWanted(one) && (one.pausedBy !== undefined || rows(one).length > 0)),
    (one) => (isUnderWay(one.status) ? pausedBy(pausers(one)) : undefined),
  );
}

/** These rows want the download now. The others stay as they are. */
export function wantedBy(download: Download, rows: Holder[]): UserChanges {
  const pausers = pausersOf(download);
  if (pausers.length === 0) return {};
  return {
    ...(download.status.state === 'paused' && { event: { type: 'requeue' }, sources: reinstated(download) }),
    ...pausedBy(pausers.filter((row) => !rows.includes(row))),
  };
}

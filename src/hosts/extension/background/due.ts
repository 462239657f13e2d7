import type { Download } from '../../../model/download';
import type { Group } from '../../../model/jobs/group';
import type { Settings } from '../../../model/settings';

/** When the first of the unfinished downloads and reaps can next move. `now` is a date. */
export function dueAt(
  downloads: readonly Download[],
  groups: readonly Group[],
  hours: Settings['hours'],
  now: number,
): number {
  const opening = new Date(now);
  opening.setHours(0, hours?.from ?? 0, 0, 0);
  if (opening.getTime() <= now) opening.setDate(opening.getDate() + 1);
  const crawls = groups.flatMap(({ kind, status }) =>
    kind === 'site' && /running|waiting/.test(status.state) ? status : [],
  );
  const times = [...downloads.map(({ status }) => status), ...crawls].map((work) =>
    work.problem?.kind === 'outside-hours' ? opening.getTime() : ('retryAt' in work && work.retryAt) || now,
  );
  return times.reduce((first, time) => Math.min(first, time), times[0] ?? now);
}

import type { Settings } from './settings';

export function withinHours(hours: Settings['hours'], now: number): boolean {
  if (!hours || hours.from === hours.to) return true;
  const local = new Date(now);
  const minute = 60 * local.getHours() + local.getMinutes();
  return hours.from < hours.to
    ? minute >= hours.from && minute < hours.to
    : minute >= hours.from || minute < hours.to;
}

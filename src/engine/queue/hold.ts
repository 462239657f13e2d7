import { withinHours } from '../../model/hours';
import type { Problem } from '../../model/problem';
import type { Context } from '../context';

const HOLDS = ['outside-hours', 'not-on-wifi'] as const;

/** A setting that keeps the whole queue waiting. */
export type Hold = (typeof HOLDS)[number];

export function holdOn({ settings, clock, isOffWifi }: Context): Hold | undefined {
  const { hours, onlyOnWifi } = settings();
  if (!withinHours(hours, clock.date())) return 'outside-hours';
  return onlyOnWifi && isOffWifi() ? 'not-on-wifi' : undefined;
}

export function holdIn(problem: Problem | undefined): Hold | undefined {
  return HOLDS.find((hold) => hold === problem?.kind);
}

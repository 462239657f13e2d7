import { ProblemError } from '../model/problem';

/** For an entry that is understood but cannot be used. `detail` is a sentence with the cause and the fix. */
export function unusable(detail: string): ProblemError {
  return new ProblemError({ kind: 'unusable-entry', detail });
}

import type { Problem } from '../../../model/problem';

export function signInProblem(url: string): Problem {
  const { host, origin } = new URL(url);
  return { kind: 'login-needed', host, origin, redirected: true };
}

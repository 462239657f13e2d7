import { percentDecoded } from '../formats/percent';
import type { Problem } from '../model/problem';

const SIGN_IN = /^(login|sso|auth|signin)\.|[/_-](log[-_]?[io]n|sign[-_]?[io]n|sso|authorize)(\.\w+|\/)?$/i;
const WAY_BACK = /^(next|return.*|redirect.*|continue|service|came_from|destination)$/i;

/** Whether a redirect is to a page that asks who is there: by its name, or since it is told the way back. */
export function leadsToSignIn(from: string, to: string): boolean {
  const [source, target] = [new URL(from), new URL(to)];
  const isNamed = ({ host, pathname }: URL): boolean => SIGN_IN.test(host + pathname);
  const knowsWayBack = [...target.searchParams].some(
    ([name, value]) => WAY_BACK.test(name) && percentDecoded(value).includes(percentDecoded(source.pathname)),
  );
  return !isNamed(source) && source.pathname !== target.pathname && (isNamed(target) || knowsWayBack);
}

export function signInProblem(url: string): Problem {
  const { host, origin } = new URL(url);
  return { kind: 'login-needed', host, origin, redirected: true };
}

import { holdsSecretsFor, type HostRule, type Login } from '../../model/net/host-rule';
import { ruleFor } from '../../model/settings';
import { change } from '../settings/change';
import { library } from '../state/library.svelte';

/** Takes the place of the rule for `replaced`, or removes that one. */
export function saveRule(replaced: string, rule?: HostRule): Promise<void> {
  const others = library.settings.hostRules.filter(({ host }) => host !== replaced);
  return change({
    hostRules: [...others, ...(rule ? [rule] : [])].sort((a, b) => a.host.localeCompare(b.host)),
  });
}

export function saveLogin(origin: URL, login: Login | undefined): Promise<void> {
  const { host } = origin;
  const rule = ruleFor(library.settings, origin.href);
  const foreign = rule && !holdsSecretsFor(rule, origin);
  if (foreign && rule.host === host && (rule.login || rule.headers))
    throw new Error(
      `The rule for ${host} keeps its secrets for ${rule.scheme ?? 'https'}. To use it here, edit it in Settings and write ${origin.protocol}//${host} as its host.`,
    );
  // A rule for the whole host passes its limits on to this port's rule, but not its headers.
  return saveRule(host, {
    ...rule,
    headers: foreign ? undefined : rule?.headers,
    host,
    scheme: origin.protocol.slice(0, -1),
    login,
  });
}

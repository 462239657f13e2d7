import type { Network } from '../engine/ports';
import { hostOf } from '../model/link';
import { ProblemError } from '../model/problem';
import type { Settings } from '../model/settings';
import { isMixedContent, requestDirectly } from './direct';

export { replyOf } from './reply';

export interface NetworkOptions {
  settings: () => Settings;
}

export const createNetwork: (options: NetworkOptions) => Network = () => ({
  request: requestDirectly,
  admit(url) {
    if (!URL.canParse(url)) throw new ProblemError({ kind: 'not-a-link', text: url });
    const scheme = new URL(url).protocol.slice(0, -1);
    if (!['http', 'https', 'data'].includes(scheme))
      throw new ProblemError({ kind: 'unsupported-scheme', scheme });
    if (isMixedContent(url)) throw new ProblemError({ kind: 'insecure-link', host: hostOf(url) });
  },
});

import { ProblemError } from '../../../model/problem';
import { causeOf } from '../../../text/causes';
import { download as downloadPlainly } from '../download/download';
import type * as api from './api';
import { withLogins } from './logins';

export const download: typeof api.download = async (links, given = {}) => {
  try {
    const options = await withLogins(links, given);
    return await (options.hfCache ? (await import('./hf-cache')).fillCache : downloadPlainly)(links, options);
  } catch (error) {
    if (error instanceof ProblemError) error.message = causeOf(error.problem);
    throw error;
  }
};

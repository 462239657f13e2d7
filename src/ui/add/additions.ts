import { idbAdditions } from '../../storage/idb/additions';

export const additions = idbAdditions();

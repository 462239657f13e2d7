import type { Family } from '../family';
import type { SavingCommands, SavingQueries } from '../interface/saving';

export const saving: Family<SavingCommands, SavingQueries> = () => ({ commands: {}, queries: {} });

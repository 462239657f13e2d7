import type { Family } from '../family';
import type { ExportCommands, ExportQueries } from '../interface/exports';

export const exporting: Family<ExportCommands, ExportQueries> = () => ({ commands: {}, queries: {} });

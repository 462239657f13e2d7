import type { Family } from '../family';
import type { ListCommands, ListQueries } from '../interface/list';
import { discarding } from './discard';

export const listing: Family<ListCommands, ListQueries> = (context) => ({
  commands: discarding(context),
  queries: {
    async list() {
      await context.list.open();
      return context.list.asNews();
    },
  },
});

import type { Family } from '../family';
import type { ListCommands, ListQueries } from '../interface/list';
import { discarding } from './discard';
import { rename } from './rename';

export const listing: Family<ListCommands, ListQueries> = (context) => ({
  commands: { ...discarding(context), rename: (place) => rename(context, place) },
  queries: {
    async list() {
      await context.list.open();
      return context.list.asNews();
    },
  },
});

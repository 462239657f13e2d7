import { filesAmong } from '../../formats/web/linked-files';
import { filesIn } from '../../jobs/entries/row-files';
import type { Performers } from '../../model/command';
import { ProblemError } from '../../model/problem';
import { currentLink } from '../../model/sources';
import type { Context } from '../family';
import type { CollectionCommands, CollectionQueries } from '../interface/collections';
import { pick, pickAsBefore } from './pick';
import { fullReviewOf, reviewOf } from './review';

export function collectionCommands(context: Context): Performers<CollectionCommands & CollectionQueries> {
  const { storage, send, emit } = context;
  return {
    review: ({ collection, signal }) => reviewOf(context, collection, signal),
    fullReview: ({ review, signal }) => fullReviewOf(context, review, signal),
    filesOfJob: ({ id }) => filesIn(storage, id),
    pick: (input) => pick(context, input),

    async offerFromRow({ key }) {
      const [download] = await storage.downloads([key]);
      if (!download) return;
      const found = await send('expand', { link: currentLink(download), asPage: true });
      if (!('file' in found))
        emit({ kind: 'offer', offer: { collection: found, fromRow: { key, given: download.given } } });
    },

    async offerFromLinks({ page, links }) {
      const collection = filesAmong(page, links);
      if (collection.files.length === 0) throw new ProblemError({ kind: 'no-linked-files' });
      emit({ kind: 'offer', offer: { collection } });
    },

    async refresh(input) {
      // Only a collection answers, with a listing that has yet to be picked from.
      const listed = await send('refresh', input);
      return !listed || pickAsBefore(context, listed);
    },
  };
}

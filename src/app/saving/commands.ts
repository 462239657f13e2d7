import type { Performers } from '../../model/command';
import type { Context } from '../family';
import type { SavingCommands, SavingQueries } from '../interface/saving';
import { Finished } from './finished';
import { saveAll } from './save-all';
import { saveRow } from './save-row';
import { savedPlaces } from './saved-places';

type Loaded = Pick<SavingCommands, 'save' | 'saveAll' | 'replaceInTheWay'> &
  Pick<SavingQueries, 'savedPlaces'> & { takeUp(input: object): void };

/** The part of saving that is loaded when it is first needed. */
export function savingCommands(context: Context): Performers<Loaded> {
  const finished = new Finished(context);
  return {
    save: (request) => saveRow(context, finished, request),
    saveAll: (request) => saveAll(context, request),
    replaceInTheWay: ({ job }) => finished.replaceInTheWay(job),
    takeUp: () => finished.takeUp(),
    savedPlaces: ({ job }) => savedPlaces(context, job),
  };
}

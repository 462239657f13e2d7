import type { Rejected } from '../../formats/lists/link-set';
import type { AddOutcome } from '../../model/command';
import { keyOf } from '../../model/link';
import type { Listing } from '../../model/jobs/listing';
import { ledTo, unusedLink } from '../../save/results/given-links';
import type { GivenLink } from '../../model/addition';

/** A list that names one link with two fragments has one file for both. */
const withoutFragment = (link: string): string => link.split('#', 1)[0] ?? link;

/** Gathers what becomes of the links of one paste or import, in whatever order that turns out. */
export class Outcomes {
  private readonly listings = new Map<string, Listing>();
  private readonly outcomes = new Map<string, AddOutcome>();

  listed(link: string, listing: Listing): void {
    this.listings.set(withoutFragment(link), listing);
  }

  ended(link: string, outcome: AddOutcome): void {
    this.outcomes.set(withoutFragment(link), outcome);
  }

  of(given: string | Rejected): GivenLink {
    if (typeof given !== 'string') return unusedLink(given);
    const listing = this.listings.get(withoutFragment(given));
    if (listing && !('file' in listing)) return { link: keyOf(given), row: listing.id };
    const outcome = this.outcomes.get(withoutFragment(listing?.file.url ?? given));
    if (outcome?.kind === 'refused') return { link: keyOf(given), problem: outcome.problem };
    // Whether a fresh link for another download gets a row is for the user to say.
    return outcome && outcome.kind !== 'resigned' ? ledTo(given, outcome.key) : { link: keyOf(given) };
  }
}

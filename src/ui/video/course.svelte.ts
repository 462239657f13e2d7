import type { Offer } from '../../app/interface/collections';
import type { JobLink } from '../../model/jobs/group';

/** The page whose linked videos the user has asked for. With `html`, a tab has rendered it. */
export type CourseRequest = { link: JobLink; html?: string } & Pick<Offer, 'fromRow'>;

class Courses {
  asked = $state.raw<CourseRequest>();
}

export const courses = new Courses();

import type { PickedCourse } from '../../app/interface/adding';
import type { Offer } from '../../app/interface/collections';
import type { Wish } from '../../model/download';
import type { JobLink } from '../../model/jobs/group';

/** The page whose linked videos the user has asked for. With `html`, a tab has rendered it. */
export interface CourseRequest extends Pick<Offer, 'fromRow'> {
  link: JobLink;
  html?: string;
  /** The course's row, if it has one. What is added joins it, in its folder and its quality. */
  known?: PickedCourse['known'] & Wish;
}

class Courses {
  asked = $state.raw<CourseRequest>();
}

export const courses = new Courses();

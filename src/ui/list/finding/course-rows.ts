import { groupBy } from '../../../lib/group-by';
import { leadingState } from '../../../model/jobs/group';
import { rowKey } from '../../../model/row';
import type { Row } from '../../state/row';

export function courseKeyOf({ course }: Row): string | undefined {
  return course && rowKey('group', `${course.url}#course`);
}

/** One row in place of each course's lectures. Those that need the user, and those of `unfolded` courses, stay too. */
export function withCourses(rows: readonly Row[], unfolded: ReadonlySet<string>): readonly Row[] {
  if (!rows.some(({ course }) => course)) return rows;
  const byCourse = groupBy(rows, courseKeyOf);
  return rows.flatMap((row) => {
    const key = courseKeyOf(row);
    const lectures = byCourse.get(key);
    if (!key || !row.course || !lectures) return row;
    const own = row.state === 'blocked' || unfolded.has(key) ? [row] : [];
    if (row !== lectures[0]) return own;
    const course = lectures.at(-1)?.course ?? row.course;
    const state = leadingState((one) => lectures.some(({ state }) => state === one));
    const at = Math.max(...lectures.map(({ at }) => at));
    const sorted = lectures.toSorted((a, b) => a.name.localeCompare(b.name));
    const folder = lectures.every((one) => one.folder === row.folder) ? row.folder : undefined;
    // A course is renamed by moving its lectures, so it goes by their folder's name.
    const folderName = folder?.replace(/.*\//, '');
    return [
      {
        key,
        kind: 'group',
        id: course.url,
        name: folderName && lettersOf(folderName) !== lettersOf(course.name) ? folderName : course.name,
        folder,
        order: row.order,
        state,
        at,
        course,
        lectures: sorted,
      },
      ...own,
    ];
  });
}

/** What a title has in common with the folder named after it, which loses marks and may be cut short. */
function lettersOf(name: string): string {
  return name
    .normalize()
    .replace(/[^\p{L}\p{N}]/gu, '')
    .slice(0, 60);
}

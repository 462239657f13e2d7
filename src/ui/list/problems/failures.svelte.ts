import type { Download } from '../../../model/download';
import type { Problem } from '../../../model/problem';
import { library } from '../../state/library.svelte';
import { failedRepairWords } from '../../words/outlook';
import { explain } from '../../words/problems';

/** Fewer are easier to read each on its own row. */
const FOLD_FROM = 3;

export interface Fold {
  cause: string;
  problem: Problem;
  blocked: boolean;
  downloads: Download[];
}

/** The downloads that are blocked or wait, folded together where many share a cause. */
class Failures {
  readonly folds = $derived.by(() => {
    const folds: Record<string, Fold> = {};
    for (const row of library.rows) {
      const failing = row.kind === 'download' && (row.state === 'blocked' || row.state === 'waiting');
      const download = failing ? library.downloads.get(row.id) : undefined;
      const problem = download?.status.problem;
      if (!problem || problem.kind === 'video-choice') continue;
      // Each download lacks its own amount of room, for the same reason.
      const common: Problem = problem.kind === 'storage-full' ? { kind: problem.kind } : problem;
      const cause = `${row.state} ${explain(common).text} ${failedRepairWords([download])}`;
      folds[cause] ??= { cause, problem: common, blocked: row.state === 'blocked', downloads: [] };
      folds[cause].downloads.push(download);
    }
    return Object.values(folds)
      .filter(({ downloads }) => downloads.length >= FOLD_FROM)
      .sort((a, b) => Number(b.blocked) - Number(a.blocked) || b.downloads.length - a.downloads.length);
  });

  readonly #causes: ReadonlyMap<string, string> = $derived(
    new Map(this.folds.flatMap(({ cause, downloads }) => downloads.map(({ key }) => [key, cause]))),
  );

  foldedCause(key: string): string | undefined {
    return this.#causes.get(key);
  }
}

export const failures = new Failures();

import { unusable } from '../../formats/unusable';
import { parallelSource } from '../../model/background-fetch';
import { MiB } from '../../lib/bytes';
import type { EngineCommands, Performers } from '../../model/command';
import type { Download } from '../../model/download';
import { sizeOf, type Range } from '../../lib/range';
import { isWithBrowser } from '../../model/status';
import { rangeToAsk } from '../transfer/range-sizes';
import { neededOf, trustedOf } from '../stored/coverage';
import type { Parts } from './parts';

const MOST_RANGES = 200;
const LEAST_RANGE = 4 * MiB;

export function backgroundFetchCommands({
  context,
  tasks,
}: Parts): Performers<Pick<EngineCommands, 'handToBrowser' | 'takeBack'>> {
  return {
    handToBrowser: ({ key }) =>
      tasks.command(async (editor) => {
        const eligible = (download: Download): boolean =>
          ['queued', 'running', 'waiting'].includes(download.status.state) &&
          download.total !== undefined &&
          parallelSource(download) >= 0;
        const [before] = await tasks.current([key]);
        if (before && eligible(before)) {
          await editor.edit([key], (download) =>
            eligible(download) ? { event: { type: 'hand-to-browser' } } : undefined,
          );
        }
        const [download] = await tasks.current([key]);
        if (!download || !isWithBrowser(download.status))
          throw unusable('This download cannot go on in the background.');
        return {
          generation: download.generation,
          ranges: rangesForBrowser(download, context.tuning.overlap),
        };
      }),

    takeBack: ({ key }) =>
      tasks.command((editor) =>
        editor.amend([key], ({ status }) =>
          isWithBrowser(status) ? { event: { type: 'take-back' } } : undefined,
        ),
      ),
  };
}

function rangesForBrowser(download: Download, overlap: number): Range[] {
  const needed = neededOf(download);
  const span = Math.max(LEAST_RANGE, Math.ceil(sizeOf(needed) / MOST_RANGES));
  return needed.flatMap(({ start, end }) =>
    Array.from({ length: Math.ceil((end - start) / span) }, (_, index) => {
      const claim = { start: start + index * span, end: Math.min(end, start + (index + 1) * span) };
      return rangeToAsk(claim, trustedOf(download), download.total, overlap);
    }),
  );
}

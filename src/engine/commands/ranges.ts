import { unionOf } from '../../lib/range';
import type { EngineCommands, Performers } from '../../model/command';
import type { Ask, Download, UserChanges } from '../../model/download';
import { pausersOf } from '../../model/sharing';
import { isUnderWay } from '../../model/status';
import { lackingOf } from '../stored/wanted';
import type { Parts } from './parts';
import { pausedBy } from './pausing';
import { requeued } from './queueing';

export function rangeCommands({ tasks, scheduler }: Parts): Performers<Pick<EngineCommands, 'askRanges'>> {
  return {
    askRanges: ({ key, by, ranges }) =>
      tasks.command(async ({ amend }) => {
        await amend([key], (download) => withAsk(download, { by, ranges: unionOf(ranges) }));
        scheduler.nudge(key);
      }),
  };
}

/** Puts the ask in the place of its asker's last, and runs a paused download for it while its rows stay paused. */
export function withAsk(download: Download, ask: Ask): UserChanges {
  const { status, groups } = download;
  // A reader's ask ends with a pause, or once it is met, so one that has vanished leaves nothing behind.
  const lasts = (old: Ask): boolean =>
    old.isJob ? groups.includes(old.by) : isUnderWay(status) && lackingOf(download, [old]).length > 0;
  const others = (download.asks ?? []).filter((old) => old.by !== ask.by && lasts(old));
  // The list stays even when empty: without it, a download that runs is one that some row wants whole.
  if (!ask.ranges.length) return download.asks ? { asks: others } : {};
  const asks = [ask, ...others];
  if (!lackingOf(download, [ask]).length) return { asks };
  return {
    asks,
    ...pausedBy(pausersOf(download).filter((row) => row !== ask.by)),
    ...(status.state === 'paused' && requeued(download)),
  };
}

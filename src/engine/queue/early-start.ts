// A save that follows a download needs its name and length, and can begin only while a tab is open. So such a download
// starts ahead of its turn, and goes back into the queue once the server has answered. Any lesser request could use up
// a link that works once.
import type { Download } from '../../model/download';
import type { Settings } from '../../model/settings';
import { isUnanswered } from '../../model/when-done';
import type { Queue } from './queue';

/** Each of these that is large becomes an entry in the browser's list. */
const MOST_AHEAD = 32;

export function nextToStartEarly(
  queue: Queue,
  { saveLargeWhenDone }: Settings,
  isDue: (download: Download) => boolean,
): Download | undefined {
  for (const key of queue.unnamed) {
    const download = queue.get(key);
    if (download && isDue(download)) return download;
  }
  if (!saveLargeWhenDone) return undefined;
  let seen = 0;
  for (const { downloads } of queue.eachLine())
    for (const download of downloads.values()) {
      if (++seen > MOST_AHEAD) return undefined;
      if (isUnanswered(download) && isDue(download)) return download;
    }
  return undefined;
}

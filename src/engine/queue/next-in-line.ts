import { awaitsHash, type Download } from '../../model/download';
import { GROUP_BYTES } from '../../model/jobs/group';
import type { Context } from '../context';
import { byOrder, linksOf, type Queue } from './queue';

/** How far down a line to look past files that must wait for their group. */
const LOOK_AHEAD = 200;

export interface Outlook {
  /** No setting holds the queue. */
  open: boolean;
  /** The downloads that take up a slot now. */
  slotted: readonly { download: Download; line: string | undefined }[];
  isDue(download: Download): boolean;
  /** Is handed each finished download, met on the way, that only awaits its hash and so needs no slot. */
  hash(download: Download): void;
}

/** The next download to start: from the host with the fewest running, and among those the first in order. */
export function nextInLine(context: Context, queue: Queue, outlook: Outlook): Download | undefined {
  let best: { download: Download; running: number } | undefined;
  for (const { name, earliest, downloads } of queue.eachLine()) {
    if (best?.running === 0 && byOrder(best.download, earliest) <= 0) break;
    const running = outlook.slotted.filter(({ line }) => line === name).length;
    const download = firstOf(context, queue, outlook, downloads.values(), running);
    if (download && (!best || (running - best.running || byOrder(download, best.download)) < 0))
      best = { download, running };
  }
  return best?.download;
}

function firstOf(
  context: Context,
  { withoutRoom }: Queue,
  outlook: Outlook,
  line: Iterable<Download>,
  running: number,
): Download | undefined {
  let passed = 0;
  let isFirst = true;
  for (const download of line) {
    const showsWhy = isFirst && download.status.state === 'queued';
    isFirst = false;
    if (!outlook.isDue(download)) continue;
    if (awaitsHash(download)) {
      outlook.hash(download);
      continue;
    }
    if (!outlook.open) return undefined;
    if (withoutRoom.size && !withoutRoom.has(download.key)) continue;
    const hosts = linksOf(download).map((key) => context.http.hosts.of(key));
    const ready = hosts.filter((host) => host.isAvailable);
    // The first of a line starts even so, to show why the line waits.
    if (running >= ready.reduce((sum, { limit }) => sum + limit, 0) && (running || !showsWhy))
      return undefined;
    if (fitsBeside(download, outlook.slotted)) return download;
    if (++passed > LOOK_AHEAD) return undefined;
  }
  return undefined;
}

function fitsBeside(download: Download, slotted: Outlook['slotted']): boolean {
  if (download.groups.length === 0) return true;
  const siblings = slotted.filter((other) =>
    other.download.groups.some((group) => download.groups.includes(group)),
  );
  const bytes = siblings.reduce((sum, other) => sum + (other.download.total ?? 0), download.total ?? 0);
  return (
    !siblings.length || download.politeness !== undefined || download.isPart === true || bytes <= GROUP_BYTES
  );
}

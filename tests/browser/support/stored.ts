import type { Page } from '@playwright/test';
import { clipRanges, sizeOf, type RangeSet } from '../../../src/lib/range';
import type { LoggedRequest } from '../../servers/nginx';
import { everything } from './inspect';

/** The bytes that all stored chunks hold together. */
export function chunkBytes(page: Page): Promise<number> {
  return page.evaluate(
    `${everything('chunks')}.then((all) => all.reduce((sum, { value }) => sum + (value.bytes?.length ?? value.blob.size), 0))`,
  );
}

/** How many of the bytes in `stored` the server sent again in these requests. */
export function sentAgain(requests: LoggedRequest[], stored: RangeSet) {
  return requests.reduce((sum, { range, sent }) => {
    const start = range?.start ?? 0;
    return sum + sizeOf(clipRanges(stored, { start, end: start + sent }));
  }, 0);
}

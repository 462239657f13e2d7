import type { Mutation } from '../bundle';

/** Each is a line of the product, the fault that the oracle must find without it, and seeds that have shown that. */
export const GUARDS: Record<string, Mutation & { fault: RegExp; seeds: number[] }> = {
  'a new name for a second ZIP': {
    file: 'src/save/picked-file.ts',
    remove: 'while (isTaken(numbered(wanted, number))) number++;',
    leave: '',
    fault: /a saved file was destroyed: Picked\/.*\.zip/,
    seeds: [8],
  },
  'telling an unreadable folder from one that is gone': {
    file: 'src/model/jobs/listing-changes.ts',
    remove: "isLeftOut(path) ? 'unread' : 'gone'",
    leave: "'gone'",
    fault: /(was destroyed|were lost): .*\/files\/(one|two)\//,
    seeds: [16, 18],
  },
  'leaving edited files alone': {
    file: 'src/save/may-destroy.ts',
    remove: 'isAsSeen(file, record) &&',
    leave: '',
    fault: /an edited file was destroyed/,
    seeds: [4, 17],
  },
  'asking before a site shrinks': {
    file: 'src/jobs/site/crawler.ts',
    remove: 'lossOf(frontier)',
    leave: 'undefined',
    fault: /were lost: reap:|was destroyed: .*html/,
    seeds: [7],
  },
  'keeping each row’s bytes to itself': {
    file: 'src/model/sharing.ts',
    remove: 'holdersOf(download).some((holder) => holder !== row)',
    leave: 'false',
    fault: /stored bytes were lost|says verified/,
    seeds: [151, 157, 173],
  },
};

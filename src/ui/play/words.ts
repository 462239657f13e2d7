export const FAILURES = {
  format: 'This browser cannot play this format. Save the file, and open it in a player such as VLC.',
  unreadable: 'A part of it could not be read.',
  gone: 'It is no longer stored here.',
  // After a reload that bypasses the cache, a page's requests do not reach the worker.
  uncontrolled: 'Reload this page to play. Your downloads carry on.',
};

export type Failure = keyof typeof FAILURES;

import { test as base } from '../../browser/support';

/** A test that measures. Playwright's watch on a worker's requests would copy every byte into the debugger. */
export const test = base.extend<{ unwatched: void }>({
  unwatched: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      process.env.PLAYWRIGHT_DISABLE_SERVICE_WORKER_NETWORK = '1';
      await use();
      delete process.env.PLAYWRIGHT_DISABLE_SERVICE_WORKER_NETWORK;
    },
    { auto: true },
  ],
});

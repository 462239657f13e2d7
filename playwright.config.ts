import { defineConfig } from '@playwright/test';

const MINUTE = 60_000;

export default defineConfig({
  globalSetup: './tests/browser/support/build.ts',
  // A run empties its output folder first, and a long run may be going on beside a short one.
  outputDir: `test-results/${(process.env.KEEPBYTES_RUN ??= String(process.pid))}`,
  fullyParallel: true,
  forbidOnly: !!process.env.CI,
  workers: 1,
  reporter: 'list',
  expect: { timeout: 30_000 },
  use: { actionTimeout: 30_000 },
  projects: [
    { name: 'browser', testDir: 'tests/browser', grepInvert: /@long/, timeout: 2 * MINUTE },
    { name: 'browser-long', testDir: 'tests/browser', grep: /@long/, timeout: 5 * MINUTE },
    { name: 'firefox', testDir: 'tests/firefox', grepInvert: /@long/, timeout: 3 * MINUTE },
    { name: 'firefox-long', testDir: 'tests/firefox', grep: /@long/, timeout: 3 * MINUTE },
    { name: 'long', testDir: 'tests/long', timeout: 60 * MINUTE },
    { name: 'install', testDir: 'tests/install', timeout: 10 * MINUTE },
    { name: 'pictures', testDir: 'tests/pictures', timeout: 5 * MINUTE },
    { name: 'bench', testDir: 'tests/bench', testMatch: '*.bench.ts', timeout: 60 * MINUTE },
  ],
});

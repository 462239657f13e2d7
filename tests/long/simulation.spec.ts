import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@playwright/test';

const RUNS = 100_000;
/** Node keeps the abort signals of every simulated crash, so each batch gets a process of its own. */
const BATCH = 10_000;

for (let from = 0; from < RUNS; from += BATCH)
  test(`${BATCH} simulated downloads from seed ${from} keep every invariant`, async () => {
    const args = ['--import', 'tsx', 'tests/simulation/run.ts', `${from}`, `${BATCH}`];
    const outcomes = JSON.parse((await promisify(execFile)(process.execPath, args)).stdout);
    console.log(outcomes);
    const { unproven, ...others } = outcomes;
    for (const count of Object.values(others)) expect(count).toBeGreaterThan(BATCH / 20);
    // Only a user who skips the second reading gets this one, in about 2% of the runs.
    expect(unproven).toBeGreaterThan(BATCH / 100);
  });

const USERS = 3000;
const USERS_BATCH = 500;

for (let from = 0; from < USERS; from += USERS_BATCH)
  test(`${USERS_BATCH} simulated users of the app from seed ${from} keep every invariant`, async () => {
    const args = ['--import', 'tsx', 'tests/simulation/app/run.ts', `${from}`, `${USERS_BATCH}`];
    const { stdout, stderr } = await promisify(execFile)(process.execPath, args).catch((failed) => failed);
    expect(stdout, stderr).toBe(`${USERS_BATCH} of ${USERS_BATCH} seeds keep every invariant\n`);
  });

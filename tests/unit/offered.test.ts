import { expect, test, vi } from 'vitest';
import { causeOf } from '../../src/text/causes';
import { explain } from '../../src/ui/words/problems';

// The page's state needs Svelte's compiler, and these messages do not read it.
vi.mock('../../src/ui/state/library.svelte', () => ({}));

const COMPARE = ' Compare reads it again and keeps what still matches.';
const START_OVER = ' Start over discards what is stored.';

test.each([
  [undefined, COMPARE + START_OVER],
  [['compare', 'start-over'], COMPARE + START_OVER],
  [['start-over'], START_OVER],
  [[], ''],
] as const)('a message names only the buttons that its row has (%#)', (offered, advice) => {
  const problem = { kind: 'changed' } as const;
  expect(explain(problem, offered).text).toBe(causeOf(problem) + advice);
});

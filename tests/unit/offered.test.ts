import { expect, test } from 'vitest';
import { textFor } from '../../src/ui/words/offered';

const CHANGED = 'It has changed. Compare reads it again; Start over discards it.';

test.each([
  [CHANGED, ['compare', 'start-over'], CHANGED],
  [CHANGED, ['start-over'], 'It has changed. Start over discards it.'],
  [CHANGED, [], 'It has changed.'],
  ['Not found. Check the link, or give another.', [], 'Not found. Check the link.'],
] as const)('a message names only the buttons that its row has (%#)', (text, offered, shown) => {
  expect(textFor(text, offered)).toBe(shown);
});

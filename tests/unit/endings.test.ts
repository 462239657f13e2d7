import { expect, test } from 'vitest';
import { Endings } from '../../src/app/service/endings';
import { newDownload } from '../../src/engine/commands/new-download';
import type { Status } from '../../src/model/status';
import { endingWords } from '../../src/text/endings';

function rig(savesItself = false) {
  const told: string[] = [];
  const timers: (() => void)[] = [];
  const endings = new Endings({
    clock: { after: (_, action) => (timers.push(action), () => {}) },
    savesItself,
    tell: (rows) => told.push(Object.values(endingWords(rows)).join(': ')),
  });
  const set = (name: string, state: Status['state'], addedAt = 0) => {
    const { download } = newDownload(
      { url: `http://h.test/${name}` },
      { listed: true, groups: [], order: 0, addedAt },
    );
    endings.changed({ ...download, status: { state } as Status });
    for (const timer of timers.splice(0)) timer();
  };
  return { told, set };
}

test('a batch gets one notice, which a long download from earlier does not hold up', () => {
  const { told, set } = rig();
  set('long', 'running', -60_000);
  for (const name of 'abcd') set(name, 'queued');
  set('a', 'complete');
  set('b', 'blocked');
  set('c', 'complete');
  expect(told).toEqual([]);
  set('d', 'paused');
  set('a', 'saved');
  expect(told).toEqual(['2 downloads finished, 1 stopped: Needs you: b']);
});

test('where files save themselves, the notice waits for the save', () => {
  const { told, set } = rig(true);
  for (const state of ['running', 'complete', 'saved', 'saved'] as const) set('a', state);
  expect(told).toEqual(['a: Saved.']);
});

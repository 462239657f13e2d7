import { expect, test } from 'vitest';
import { sectionsOf, type Sort } from '../../src/ui/list/finding/sections';
import type { Row } from '../../src/ui/state/row';

const today = new Date(2027, 2, 15).getTime();
const hours = (count: number) => today + count * 3_600_000;
const row = (name: string, state: Row['state'], at = today): Row => ({
  key: name,
  id: name,
  kind: 'download',
  order: 0,
  name,
  state,
  at,
});
const arranged = (rows: Row[], sort: Sort = 'Newest first') =>
  sectionsOf(rows, {
    sort,
    today,
    sizeOf: ({ name }) => name.length,
    waitsWithMany: ({ name }) => name === 'many',
  }).map(({ title, rows }) => `${title}: ${rows.map(({ name }) => name).join(' ')}`);

test('neither failures nor a long queue push what runs out of sight', () => {
  const failed = ['a', 'b', 'c', 'd'].map((name) => row(name, 'blocked'));
  const rest = [row('held', 'paused'), row('many', 'waiting'), row('alone', 'waiting'), row('on', 'running')];
  expect(arranged([...rest, ...failed])).toEqual([
    'Needs you: a b c',
    'Downloading: alone on',
    'Also needs you: d',
    'Queued and paused: held many',
  ]);
  expect(arranged(failed)).toEqual(['Needs you: a b c d']);
});

test('the history goes by day, name or size', () => {
  const rows = [
    row('f10', 'saved', hours(-1)),
    row('f9', 'complete', hours(1)),
    row('large', 'saved', hours(23)),
  ];
  expect(arranged(rows)).toEqual(['Today: large f9', 'Yesterday: f10']);
  expect(arranged(rows, 'Oldest first')).toEqual(['Yesterday: f10', 'Today: f9 large']);
  expect(arranged(rows, 'Name')).toEqual(['Finished: f9 f10 large']);
  expect(arranged(rows, 'Largest first')).toEqual(['Finished: large f10 f9']);
  expect(arranged([row('old', 'saved', hours(-25))])).toEqual([expect.stringMatching(/2027.*: old$/)]);
});

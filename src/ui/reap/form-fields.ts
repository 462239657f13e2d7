import { unusable } from '../../formats/unusable';
import { hostPatternOf } from '../../formats/web/host-pattern';
import { DEFAULT_REAP_OPTIONS, type ReapOptions } from '../../model/jobs/reap';

type Lists = 'hosts' | 'extensions' | 'only' | 'never';

/** The form's own values: lists as typed, and sizes and times in the units shown. An empty number box gives null. */
export type Fields = Omit<ReapOptions, Lists | 'minBytes' | 'maxBytes' | 'delayMs'> &
  Record<Lists, string> &
  Record<'minKb' | 'maxMb' | 'delaySeconds', number | null> & { start: string; fast: boolean };

export function defaultFields(): Fields {
  const lists = { hosts: '', extensions: '', only: '', never: '' };
  return {
    ...DEFAULT_REAP_OPTIONS,
    ...lists,
    types: [],
    minKb: null,
    maxMb: null,
    delaySeconds: 0,
    start: '',
    fast: false,
  };
}

const ALWAYS_SHOWN: (keyof Fields)[] = [
  'start',
  'purpose',
  'scope',
  'depth',
  'hosts',
  'types',
  'extensions',
  'browserLogin',
];

/** How many of the fields under More options differ from their defaults. */
export function changedExtras(fields: Fields): number {
  const defaults = defaultFields();
  const names = Object.keys(defaults) as (keyof Fields)[];
  return names.filter((name) => !ALWAYS_SHOWN.includes(name) && fields[name] !== defaults[name]).length;
}

/** Throws a `ProblemError` that names the box at fault. */
export function optionsOf(fields: Fields): ReapOptions {
  const { start, fast, minKb, maxMb, delaySeconds, ...shared } = fields;
  const minBytes = Math.round((minKb ?? 0) * 1e3);
  const maxBytes = Math.round((maxMb ?? 0) * 1e6);
  if (maxBytes && minBytes > maxBytes)
    throw unusable('The smallest size is above the largest, so no file could match.');
  return {
    ...shared,
    minBytes,
    maxBytes,
    types: [...fields.types],
    hosts: fields.scope === 'hosts' ? wordsOf(fields.hosts).map(hostPatternOf) : [],
    extensions: wordsOf(fields.extensions).map((word) => word.replace(/^\*?\./, '').toLowerCase()),
    only: linesIn(fields.only),
    never: linesIn(fields.never),
    delayMs: Math.round((delaySeconds ?? 0) * 1000),
  };
}

function wordsOf(text: string): string[] {
  return text.split(/[\s,;]+/).filter(Boolean);
}

function linesIn(text: string): string[] {
  return text
    .split(/\n|[,;]\s/)
    .map((line) => line.trim())
    .filter(Boolean);
}

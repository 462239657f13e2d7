import { stripVTControlCharacters, styleText } from 'node:util';
import { createLogUpdate } from 'log-update';
import stringWidth from 'string-width';
import { textToShare } from '../../../formats/links/link-secrets';
import { groupBy } from '../../../lib/group-by';
import { formatCount, formatDuration, formatPercent, formatSize, formatSpeed } from '../../../text/units';
import type { FileProgress, FileResult, Progress } from '../download/types';
import { INTERRUPTED, nameOf, Totals, type Output } from './output';
import { explain, printable, type Verb } from './words';

const MOST_BARS = 12;
/** In the closing table, of the files that failed for one cause. */
const MOST_NAMES = 10;
const DRAW_MS = 100;
const COLOURS = { saved: 'green', unchanged: 'dim', listed: 'dim', failed: 'red' } as const;

/** A bar for each running file, under a line for each that has ended, and at last a table of the failures. */
export function barsOutput(verb: Verb): Output {
  const { stdout } = process;
  const live = createLogUpdate(stdout, { showCursor: true });
  const totals = new Totals();
  const failures: FileResult[] = [];
  const ended: string[] = [];
  let latest: Progress = { files: [], ended: 0, total: 0 };
  let timer: NodeJS.Timeout | undefined;

  function printEnded(): void {
    if (ended.length === 0) return;
    live.clear();
    stdout.write(`${ended.splice(0).join('\n')}\n`);
  }

  function draw(): void {
    timer = undefined;
    printEnded();
    live(frameOf(latest, stdout.columns || 80, stdout.rows || 24).join('\n'));
  }

  const drawSoon = (): void => void (timer ??= setTimeout(draw, DRAW_MS));

  return {
    progress(progress) {
      latest = progress;
      drawSoon();
    },
    result(result) {
      const { state, proof = '', size, path } = result;
      totals.add(result);
      if (state === 'failed') failures.push(result);
      latest = { ...latest, files: latest.files.filter((file) => file.path !== path) };
      const facts = `${proof.padEnd(10)} ${(size === undefined ? '' : formatSize(size)).padStart(9)}`;
      ended.push(`${paint(COLOURS[state], state.padEnd(9))} ${facts}  ${printable(nameOf(result))}`);
      drawSoon();
    },
    note(text) {
      ended.push(paint('yellow', printable(textToShare(text))));
      drawSoon();
    },
    close(ending) {
      clearTimeout(timer);
      live.clear();
      const amount =
        totals.savedBytes > 0
          ? `: ${formatSize(totals.savedBytes)} in ${formatDuration(performance.now())}`
          : '';
      if (ending !== 'refused')
        ended.push(...tableOf(failures, verb), '', ending === 'done' ? `${totals}${amount}.` : INTERRUPTED);
      printEnded();
    },
  };
}

function paint(colour: Parameters<typeof styleText>[0], text: string): string {
  const styled = styleText(colour, text);
  return !process.env.NO_COLOR && process.stdout.hasColors() ? styled : stripVTControlCharacters(styled);
}

function tableOf(failures: FileResult[], verb: Verb): string[] {
  const explained = failures.map((result) => ({ name: nameOf(result), ...explain(result, verb) }));
  return [...groupBy(explained, ({ cause, next }) => cause + next).values()].flatMap((alike) => {
    const names = alike.slice(0, MOST_NAMES).map(({ name }) => name);
    if (alike.length > MOST_NAMES)
      names.push(`and ${formatCount(alike.length - MOST_NAMES)} more, listed above`);
    const { cause, next } = alike[0]!;
    return [
      '',
      ...names.map((name, index) => `${index === 0 ? paint('red', 'Failed') : '      '}  ${printable(name)}`),
      `${paint('dim', 'Cause ')}  ${printable(cause)}`,
      ...(next ? [`${paint('dim', 'Next  ')}  ${printable(next)}`] : []),
    ];
  });
}

/** It must fit the window: what has scrolled away cannot be drawn again. */
export function frameOf({ files, ended, total }: Progress, columns: number, rows: number): string[] {
  const shown = files.slice(0, Math.max(1, Math.min(MOST_BARS, Math.floor((rows - 2) / 2))));
  const lines = shown.flatMap((file) => linesOf(file, columns - 1));
  const speed = formatSpeed(files.reduce((sum, file) => sum + file.speed, 0));
  if (total > 1)
    lines.push(`${formatCount(ended)} of ${formatCount(total)} files${files.length > 0 ? `, ${speed}` : ''}`);
  return lines.length > 0 ? lines : ['Starting…'];
}

function linesOf(file: FileProgress, width: number): string[] {
  const { state, stored, size, speed, elapsedMs, cause } = file;
  const share = size ? Math.min(1, stored / size) : 0;
  const left = size && speed > 0 ? `${clockOf(((size - stored) / speed) * 1000)} left` : '';
  const figures = [
    (size ? formatPercent(share, 1) : '').padStart(4),
    formatSize(size ?? stored).padStart(7),
    (state === 'running' ? formatSpeed(speed) : state).padStart(9),
    clockOf(elapsedMs).padStart(5),
    (state === 'running' ? left : '').padStart(10),
  ].join('  ');
  const room = Math.max(0, width - figures.length - 2);
  const barWidth = room < 24 ? 0 : Math.min(30, Math.floor(room * 0.4));
  const done = Math.floor(share * barWidth);
  const bar = paint('cyan', '█'.repeat(done)) + paint('dim', '░'.repeat(barWidth - done));
  const line = `${fitted(printable(nameOf(file)), Math.max(8, Math.min(60, room - barWidth)))} ${bar} ${figures}`;
  return cause ? [line, paint('yellow', `  ${printable(textToShare(cause))} Trying again.`)] : [line];
}

/** Keeps the end, where the names of a set differ. */
function fitted(name: string, width: number): string {
  let shown = name;
  for (const letters = [...name].slice(-width); stringWidth(shown) > width; letters.shift())
    shown = `…${letters.join('')}`;
  return shown + ' '.repeat(width - stringWidth(shown));
}

/** `3:07`, `1:03:07` */
function clockOf(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds >= 36_000) return formatDuration(ms).replace(/ \d+ \S+$/, '');
  return new Date(seconds * 1000).toISOString().slice(12, 19).replace(/^0:0?/, '');
}

const SIZE_UNITS = ['byte', 'kilobyte', 'megabyte', 'gigabyte', 'terabyte'] as const;

// These take the default locale: `navigator.languages` may hold a tag that `Intl` refuses, such as "C".
// Building a formatter costs far more than using one, and rows format several times a second.
const formats = new Map<string, Intl.NumberFormat>();

function inUnit(value: number, unit: string, decimals = 0): string {
  const key = `${unit} ${decimals}`;
  const format =
    formats.get(key) ??
    new Intl.NumberFormat(undefined, {
      style: 'unit',
      unit,
      unitDisplay: unit === 'byte' ? 'long' : 'short',
      minimumFractionDigits: decimals,
      maximumFractionDigits: decimals,
    });
  formats.set(key, format);
  return format.format(value);
}

function scaled(bytes: number, smallest: number, suffix: string): string {
  const power = Math.min(SIZE_UNITS.length - 1, Math.max(smallest, Math.floor(Math.log10(bytes + 0.5) / 3)));
  const value = bytes / 1000 ** power;
  return inUnit(value, SIZE_UNITS[power] + suffix, power === 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2);
}

/** In powers of 1,000, as `Intl` names them. */
export function formatSize(bytes: number): string {
  return scaled(bytes, 0, '');
}

export function formatSpeed(bytesPerSecond: number): string {
  return scaled(bytesPerSecond, 1, '-per-second');
}

export function formatDuration(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000));
  const minutes = Math.round(seconds / 60);
  const hours = Math.round(minutes / 60);
  if (seconds < 100) return inUnit(seconds, 'second');
  if (minutes < 100) return inUnit(minutes, 'minute');
  if (hours < 48) return `${inUnit(Math.floor(minutes / 60), 'hour')} ${inUnit(minutes % 60, 'minute')}`;
  return inUnit(Math.round(hours / 24), 'day');
}

/** Rounded down, so that 100% means all of it. */
export function formatPercent(part: number, whole: number): string {
  return inUnit(whole ? Math.floor((100 * part) / whole) : 100, 'percent');
}

let counts: Intl.NumberFormat | undefined;

export function formatCount(count: number): string {
  return (counts ??= new Intl.NumberFormat()).format(count);
}

/** "1 file", "2,000 files". */
export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** `a, b, c and 7 more` */
export function someOf(names: readonly string[], most = 5): string {
  const more = names.length - most;
  return names.slice(0, most).join(', ') + (more > 0 ? ` and ${formatCount(more)} more` : '');
}

export function nameOrCount(downloads: readonly { name: string }[]): string {
  const [first] = downloads;
  return first && downloads.length === 1 ? first.name : counted(downloads.length, 'download');
}

/** The time of day, with the date unless that is today. */
const DATE_STYLES = {
  time: { timeStyle: 'short' },
  date: { dateStyle: 'short' },
  both: { dateStyle: 'medium', timeStyle: 'short' },
} as const;
/** Kept, since making one takes longer than drawing a row. */
const dateFormats: Partial<Record<keyof typeof DATE_STYLES, Intl.DateTimeFormat>> = {};

export function formatDate(at: number, style: keyof typeof DATE_STYLES): string {
  return (dateFormats[style] ??= new Intl.DateTimeFormat(undefined, DATE_STYLES[style])).format(at);
}

export function formatMoment(at: number): string {
  const today = new Date(at).toDateString() === new Date().toDateString();
  return formatDate(at, today ? 'time' : 'both');
}

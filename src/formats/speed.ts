const PREFIXES = ['', 'k', 'm', 'g'];

/**
 * Reads a speed such as `0,5`, `500k`, `2 MiB/s` or `20 Mbit/s`, in bytes a second. A bare number is in MB/s, and
 * nothing at all is 0. `1,000` could be one or a thousand, and is not read. A small `b` is bits where the writer
 * minds case, as in `4 Mb/s`.
 */
export function parseSpeed(text: string): number | undefined {
  const typed = text.normalize('NFKC').trim();
  if (typed === '') return 0;
  const [, number = '', prefix = '', binary, unit = '', per = ''] =
    /^(\d+[.,]?\d*|[.,]\d+) *(?:([kmg])(i)?)?(bits?|bytes?|b|o)?(ps| *\/ *s(?:ec)?)?$/i.exec(typed) ?? [];
  if (!number || /^[1-9]\d{0,2},\d{3}$/.test(number)) return undefined;
  const power = prefix || unit ? PREFIXES.indexOf(prefix.toLowerCase()) : 2;
  const inBits = /^bit/i.test(unit) || (unit === 'b' && (per === 'ps' || /[KMG]/.test(prefix)));
  return Math.ceil((Number(number.replace(',', '.')) * (binary ? 1024 : 1000) ** power) / (inBits ? 8 : 1));
}

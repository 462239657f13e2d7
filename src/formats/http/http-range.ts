import type { Range } from '../../lib/range';

// The one place where half-open ranges meet HTTP's inclusive ones.

export function rangeHeader({ start, end }: Range): string {
  return `bytes=${start}-${end === Infinity ? '' : end - 1}`;
}

// Servers write `bytes=` for `bytes `, leave the unit or the total out, and add spaces.
const CONTENT_RANGE = /^(?:bytes[\s=:]*)?(?:(\d+)\s*-\s*(\d+)|\*)\s*(?:\/\s*(?:(\d+)|\*))?$/i;

/** Undefined for a value that says nothing usable. A range may reach past the total: the caller judges that. */
export function parseContentRange(value: string | undefined): { range?: Range; total?: number } | undefined {
  const [, first, last, length] = CONTENT_RANGE.exec(value?.trim() ?? '') ?? [];
  const range = first && last ? { start: Number(first), end: Number(last) + 1 } : undefined;
  const total = length ? Number(length) : undefined;
  if (!range && total === undefined) return undefined;
  if (range && (range.end <= range.start || !Number.isSafeInteger(range.end))) return undefined;
  if (total !== undefined && !Number.isSafeInteger(total)) return undefined;
  return { ...(range && { range }), ...(total !== undefined && { total }) };
}

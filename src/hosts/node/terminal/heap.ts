const MANY_FILES = 10_000;
const GROWTH_PERCENT = 40;

let isLimited = false;

/**
 * Each file of a list takes about 2 KB until the run ends, and V8 lets its heap grow to four times what is in use
 * before it collects. The setting is the whole process's, so the library leaves it alone.
 */
export function limitHeapFor(files: number): void {
  if (isLimited || files < MANY_FILES) return;
  isLimited = true;
  process.getBuiltinModule('node:v8').setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
}

/** A name as a disk that ignores case and Unicode composition sees it. */
export function folded(name: string): string {
  return name.normalize('NFD').toLowerCase().toUpperCase();
}

/** `name`, or `name (2)`, `name (3)` where a disk would take it for one of the others. */
export function nameBeside(others: readonly string[], name: string): string {
  const taken = new Set(others.map(folded));
  let [number, free] = [1, name];
  while (taken.has(folded(free))) free = `${name} (${++number})`;
  return free;
}

import type { Parts } from './parts';

/** The first key of this address that neither a download nor `taken` has: the address, then `#2`, `#3` and so on. */
export async function freeKey(
  { jobs }: Parts,
  address: string,
  taken: { has(key: string): boolean },
): Promise<string> {
  for (let number = 1; ; number++) {
    const key = number === 1 ? address : `${address}#${number}`;
    if (!taken.has(key) && !(await jobs.current([key]))[0]) return key;
  }
}

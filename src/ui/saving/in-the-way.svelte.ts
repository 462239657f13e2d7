import { SvelteMap } from 'svelte/reactivity';

/** Files in a group's folder that KeepBytes did not write, and that a listed file would replace. */
class InTheWay {
  /** Their paths, by group id. */
  readonly paths = new SvelteMap<string, string[]>();
  #agreed = new SvelteMap<string, true>();

  note(group: string, path: string): void {
    const known = this.paths.get(group) ?? [];
    if (!known.includes(path)) this.paths.set(group, [...known, path]);
  }

  agree(group: string): void {
    for (const path of this.paths.get(group) ?? []) this.#agreed.set(`${group} ${path}`, true);
    this.paths.delete(group);
  }

  /** The user's word holds for one replacement. */
  takeAgreement(group: string, path: string): boolean {
    return this.#agreed.delete(`${group} ${path}`);
  }
}

export const inTheWay = new InTheWay();

import { SvelteSet } from 'svelte/reactivity';

/** The reaps to export with the server's own bytes. Kept apart from the rows, which a long list discards. */
export const unadjusted = new SvelteSet<string>();

/** The ZIP whose picker is open, by its key. It outlasts the row, which moves when the download's state changes. */
export const looking: { key?: string } = $state({});

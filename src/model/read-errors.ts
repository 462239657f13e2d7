// Why stored bytes could not be read.

/** A stored chunk is missing, unreadable or altered. */
export class DamagedError extends Error {
  constructor(readonly chunk: { key: string; generation: number; offset: number }) {
    super(`The chunk at ${chunk.offset} is damaged`);
  }
}

/** The download was removed, started over or repaired between two reads, so they may be of two versions. */
export class ChangedError extends Error {
  constructor() {
    super('The download changed while it was being saved');
  }
}

/** A stored chunk is missing, unreadable or altered. */
export class DamagedError extends Error {
  constructor(readonly chunk: { url: string; generation: number; offset: number }) {
    super(`The chunk at ${chunk.offset} is damaged`);
  }
}

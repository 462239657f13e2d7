const WINDOW_MS = 3000;
const BUCKET_MS = 200;

/** Bytes a second over the last few seconds. */
export class Meter {
  private buckets: { at: number; bytes: number }[] = [];

  constructor(private readonly since: number) {}

  add(now: number, bytes: number): void {
    const last = this.buckets.at(-1);
    if (last && now - last.at < BUCKET_MS) last.bytes += bytes;
    else this.buckets = [...this.recent(now), { at: now, bytes }];
  }

  speed(now: number): number {
    const bytes = this.recent(now).reduce((sum, bucket) => sum + bucket.bytes, 0);
    return (1000 * bytes) / Math.min(WINDOW_MS, Math.max(BUCKET_MS, now - this.since));
  }

  private recent(now: number): Meter['buckets'] {
    return this.buckets.filter(({ at }) => now - at <= WINDOW_MS);
  }
}

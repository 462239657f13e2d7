/** A map that forgets what has not been used for longest, so that its size does not follow the site's. */
export class Recent<Value> {
  private young = new Map<string, Value>();
  private old = new Map<string, Value>();

  constructor(private readonly size: number) {}

  get(key: string): Value | undefined {
    const value = this.young.get(key) ?? this.old.get(key);
    if (value !== undefined) this.set(key, value);
    return value;
  }

  set(key: string, value: Value): void {
    this.young.set(key, value);
    if (this.young.size < this.size / 2) return;
    this.old = this.young;
    this.young = new Map();
  }
}

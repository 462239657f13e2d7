/** The values in the order that IndexedDB gives: by the code units of their keys. */
export function inKeyOrder<Value>(table: ReadonlyMap<string, Value> | undefined): Value[] {
  return table ? [...table.keys()].sort().map((key) => table.get(key)!) : [];
}

/** The inner table, which is made if it is not there. */
export function tableIn<Value>(tables: Map<string, Map<string, Value>>, key: string): Map<string, Value> {
  if (!tables.has(key)) tables.set(key, new Map());
  return tables.get(key)!;
}

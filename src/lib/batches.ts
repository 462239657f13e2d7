/** The files in order, in batches within both limits. A file larger than a batch has one of its own. */
export function* batchesOf<File>(
  files: readonly File[],
  sizeOf: (file: File) => number,
  most: { files: number; bytes: number },
): Generator<File[]> {
  const batch: File[] = [];
  let bytes = 0;
  for (const file of files) {
    bytes += sizeOf(file);
    if (batch.length === most.files || (batch.length > 0 && bytes > most.bytes)) {
      yield batch.splice(0);
      bytes = sizeOf(file);
    }
    batch.push(file);
  }
  yield batch;
}

import { Mutex } from '../model/waiting';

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

/** Makes one call of all those that come while the one before is under way, as a transaction has a fixed cost. */
export function together<Input, Output>(
  run: (inputs: Input[]) => Promise<readonly Output[] | void>,
): (input: Input) => Promise<Output | undefined> {
  let next: { inputs: Input[]; outputs: ReturnType<typeof run> } | undefined;
  const mutex = new Mutex();
  return async (input) => {
    if (!next) {
      const inputs: Input[] = [];
      const outputs = mutex.run(() => {
        next = undefined;
        return run(inputs);
      });
      next = { inputs, outputs };
    }
    const index = next.inputs.push(input) - 1;
    return (await next.outputs)?.[index];
  };
}

/** Opens on first use, and again after a failure or after the browser has closed it. */
export function keptOpen<Database>(
  open: (terminated: () => void) => Promise<Database>,
): () => Promise<Database> {
  let opening: Promise<Database> | undefined;
  const forget = (): void => void (opening = undefined);
  return () => {
    if (!opening) (opening = open(forget)).catch(forget);
    return opening;
  };
}

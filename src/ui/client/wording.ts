/** For each kind of a question or notice, what puts it in words. */
export type Wording<Data extends { kind: string }, Words> = {
  [Kind in Data['kind']]: (data: Extract<Data, { kind: Kind }>) => Words;
};

export function inWords<Data extends { kind: string }, Words>(
  wording: Wording<Data, Words>,
  data: Data,
): Words {
  return (wording[data.kind as Data['kind']] as (data: Data) => Words)(data);
}

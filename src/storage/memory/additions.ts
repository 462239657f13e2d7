import { withoutRows, type Addition } from '../../model/addition';
import type { Additions } from '../additions';

export function memoryAdditions(): Additions {
  let additions: Addition[] = [];
  return {
    async add(addition) {
      if (addition.links.length > 0) additions.push(structuredClone(addition));
    },
    all: async () => structuredClone(additions),
    async forget(removed) {
      additions = removed === 'all' ? [] : withoutRows(additions, removed).filter((one) => one !== undefined);
    },
  };
}

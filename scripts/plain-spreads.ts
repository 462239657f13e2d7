import { Visitor, type Plugin } from 'vite';

/**
 * Node 20 gives each result of `{ ...a, b }` a hidden class of its own, which makes it six times slower to build
 * and slows all code that reads it. An object that does not open with its source is built in the ordinary way.
 */
export function plainSpreads(): Plugin {
  return {
    name: 'plain-spreads',
    renderChunk(code) {
      const cuts = [0];
      new Visitor({
        ObjectExpression({ properties: [first] }) {
          if (first?.type === 'SpreadElement') cuts.push(first.start);
        },
      }).visit(this.parse(code));
      return cuts
        .sort((a, b) => a - b)
        .map((from, index) => code.slice(from, cuts[index + 1]))
        .join('...null,');
    },
  };
}

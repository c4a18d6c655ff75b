import { parseSync, Visitor } from 'vite'

/**
 * On Node 20, `{ ...a, b }` gives each object a hidden class of its own. That takes 20 times as long as it should, and
 * slows all code that reads the object. Only a spread that comes first is compiled so, so an empty one goes before it.
 */
export function withSteadySpreads(code) {
  const cuts = []
  new Visitor({
    ObjectExpression({ properties: [first, second] }) {
      if (second && first.type === 'SpreadElement') cuts.push(first.start)
    },
  }).visit(parseSync('bundle.mjs', code).program)
  cuts.sort((a, b) => a - b)
  return [0, ...cuts].map((from, index) => code.slice(from, cuts[index])).join('...null,')
}

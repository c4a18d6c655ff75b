import { DoornoteError } from '../../../core/error.ts'
import type { ConfigFlags } from '../session.ts'

const OURS = new Map<string, keyof ConfigFlags>([
  ['--config', 'config'],
  ['--model', 'model'],
  ['-m', 'model'],
])
/** Codex has a `--config` too, which takes `key=value`. */
const CODEX_SETTING = /^[\w.-]+=/

/** Takes `--config` and `--model` out of the agent's arguments. Whatever follows `--` is the agent's. */
export function takeOwnFlags(words: readonly string[]): { flags: ConfigFlags; args: string[] } {
  const flags: ConfigFlags = {}
  const args: string[] = []
  const rest = [...words]
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    // A `--` after one of the agent's arguments is passed on to the agent too.
    if (word === '--') return { flags, args: args.length > 0 ? [...args, word, ...rest] : rest }
    const [name = '', joined] = word.split(/=(.*)/s)
    const flag = OURS.get(name)
    const value = joined ?? rest[0] ?? ''
    if (!flag || (flag === 'config' && CODEX_SETTING.test(value))) {
      args.push(word)
      continue
    }
    if (!value || value.startsWith('-')) throw new DoornoteError('invalid_request', `${name} needs a value.`)
    if (joined === undefined) rest.shift()
    flags[flag] = value
  }
  return { flags, args }
}

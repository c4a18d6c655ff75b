import type { Environment } from '../../runtime/http-client.ts'
import { Setting } from '../setting.ts'
import { readVariable } from '../variables.ts'

/** `${NAME}` is accepted too. LiteLLM reads it as literal text, which is never what the author wants. */
const REFERENCE = /^(?:os\.environ\/(.+)|\$\{(\w+)\})$/s
/** LiteLLM reads YAML 1.1, where these are booleans unless quoted. */
const OLD_BOOLEAN = /^(?:(yes|Yes|YES|on|On|ON)|no|No|NO|off|Off|OFF)$/

export type FileVariables = ReturnType<typeof fileVariables>

/** The environment as a LiteLLM file sees it: its own `environment_variables` override those of the process. */
export function fileVariables(section: Setting | undefined, env: Environment) {
  const own = new Map<string, Setting>()
  const used = new Set<string>()

  /** The first of `names` that `environment_variables` sets. */
  function find(names: readonly string[]): Setting | undefined {
    const name = names.find((name) => own.has(name))
    if (name === undefined) return undefined
    used.add(name)
    return own.get(name)
  }

  function fillScalar(scalar: Setting): Setting {
    const { value, location, typed } = scalar
    if (typeof value !== 'string') return scalar
    const [, first, name = first] = REFERENCE.exec(value) ?? []
    if (name === undefined) {
      const word = typed === undefined ? null : OLD_BOOLEAN.exec(typed)
      return word ? new Setting(Boolean(word[1]), location, { typed }) : scalar
    }
    const text = find([name])?.text ?? readVariable(env, name)
    if (!text) return new Setting(null, location, { unset: name })
    return new Setting(/^(true|false)$/i.test(text) ? /^t/i.test(text) : text, location, { typed: text })
  }

  for (const [name, entry] of section?.entries() ?? []) if (!entry.isBlank) own.set(name, entry.mapScalars(fillScalar))
  return {
    fill: (root: Setting) => root.mapScalars(fillScalar),
    find,
    unused: () => [...own].filter(([name]) => !used.has(name)).map(([, entry]) => entry),
  }
}

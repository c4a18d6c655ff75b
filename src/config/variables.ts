import type { Environment } from '../runtime/http-client.ts'
import { Setting } from './setting.ts'

const REFERENCE = /\$\$\{|\$\{(?:([A-Za-z_]\w*)(?::-([^{}]*))?\})?/g

const LITERAL = /^(true|false|-?(0|[1-9]\d{0,14})(\.\d+)?)$/

/** Compose and `docker --env-file` keep the quotes that a shell would remove, and a secret file its newline. */
export function unquoted(text: string): string {
  const trimmed = text.trim()
  return /^(["'])(?:(?!\1).)*\1$/s.test(trimmed) ? trimmed.slice(1, -1).trim() : trimmed
}

/** An empty variable counts as unset, as Compose passes an unset one on as empty. */
export function readVariable(env: Environment, name: string): string | undefined {
  const value = env[name]
  return (typeof value === 'string' && unquoted(value)) || undefined
}

/** Fills in `${NAME}` and `${NAME:-default}`. `$${` stands for `${` itself. */
export function fillVariables(root: Setting, env: Environment): Setting {
  return root.mapScalars((scalar) => {
    const { value, location } = scalar
    if (typeof value !== 'string') return scalar
    // Read literally, either form would become a key that anyone can guess.
    if (/^(os\.environ\/\w+|\$[A-Z_][A-Z\d_]*)$/.test(value)) {
      throw scalar.error(`is not how this file reads a variable. Write \${NAME}`)
    }
    if (!value.includes('${')) return scalar
    let unset: string | undefined
    const filled = value.replace(REFERENCE, (whole, name?: string, fallback?: string) => {
      if (whole === '$${') return '${'
      if (!name) throw scalar.error(`has a \${ that names no variable. Write \${NAME}, \${NAME:-default} or $\${`)
      const found = readVariable(env, name) ?? fallback
      if (found === undefined) unset ??= name
      return found ?? ''
    })
    if (unset || !filled) return new Setting(null, location, { unset })
    // Where the schema allows any type, as in extra_body, an unquoted reference gets the type that YAML would give it.
    const isLiteral = scalar.typed !== undefined && LITERAL.test(filled)
    return new Setting(isLiteral ? JSON.parse(filled) : filled, location, { typed: filled })
  })
}

export function asBoolean(text: string | undefined): boolean | undefined {
  if (/^(true|yes|on|1)$/i.test(text ?? '')) return true
  return /^(false|no|off|0)$/i.test(text ?? '') ? false : undefined
}

export function asNumber(text: string | undefined): number | undefined {
  return text && /^[+-]?(\d+(_\d{3})*(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text)
    ? Number(text.replaceAll('_', ''))
    : undefined
}

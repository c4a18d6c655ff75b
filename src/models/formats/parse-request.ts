import type * as z from 'zod'
import { DoornoteError } from '../../core/error.ts'
import type { JsonObject } from '../../core/json.ts'
import type { Extras, Format } from '../../core/message.ts'

type Issue = z.core.$ZodIssue

/** For a union, reports the branch with the deepest error, which is the one that the client most likely meant. */
function deepest(issue: Issue): Pick<Issue, 'path' | 'message'> {
  const branches =
    issue.code === 'invalid_union' ? issue.errors.flatMap((issues) => issues.slice(0, 1).map(deepest)) : []
  const [best] = branches.toSorted((a, b) => b.path.length - a.path.length)
  return best ? { path: [...issue.path, ...best.path], message: best.message } : issue
}

export function invalidField(param: string, cause: string, wireCode?: string): DoornoteError {
  return new DoornoteError('invalid_request', `${param}: ${cause}`, { param, wireCode })
}

/** `value` as `schema` reads it, or an `invalid_request` that names the field. `at` is the path of `value` itself. */
export function parseRequest<Schema extends z.ZodType>(schema: Schema, value: unknown, at = ''): z.output<Schema> {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const [first] = parsed.error.issues.slice(0, 1).map(deepest)
  const steps = first?.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`)) ?? []
  throw invalidField((at + steps.join('')).replace(/^\./, '') || 'body', first?.message ?? 'Invalid input')
}

/** For spreading into a part: the fields that are left once the modelled ones are taken out. */
export function extrasOf(format: Format, rest: JsonObject): { extras?: Extras } {
  for (const _ in rest) return { extras: { [format]: rest } }
  return {}
}

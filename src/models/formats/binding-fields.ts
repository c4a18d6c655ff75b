import { isObject } from '../../core/json.ts'
import type { Format } from '../../core/message.ts'
import type { ModelRequest } from '../../core/request.ts'
import { formatOf } from './registry.ts'

/** SDKs and chat programs send `{}`, `[]` and `false` for what the user never set. */
const isSet = (value: unknown) =>
  isObject(value) || Array.isArray(value) ? Object.keys(value).length > 0 : Boolean(value)

/** A field that `format` has no place for and whose loss would change the answer, unless the operator drops it. */
export function bindingField(
  { extras }: ModelRequest,
  format: Format,
  dropped?: readonly string[],
): string | undefined {
  for (const from in extras) {
    if (from === format) continue
    const fields = extras[from]
    const found = formatOf(from).bindingFields?.find((name) => isSet(fields?.[name]) && !dropped?.includes(name))
    if (found) return found
  }
  return undefined
}

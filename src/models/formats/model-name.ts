import type { PassthroughRequest, UpstreamRequest } from './called-format.ts'

const MODEL_FIELD = /"model"\s*:\s*"(?:[^"\\]|\\.)*"/

/** Replaces the first `model` field's value. The pattern cannot match inside a string, where quotes are escaped. */
export function withModelName(json: string, name: string): string {
  const found = MODEL_FIELD.exec(json)
  return found
    ? `${json.slice(0, found.index)}"model":${JSON.stringify(name)}${json.slice(found.index + found[0].length)}`
    : json
}

const MODEL_KEY = Buffer.from('"model"')
/** Matches at a `model` field whose value is a string, or lies past the text that is given. */
const MAY_NAME_MODEL = /^"model"\s*(?::\s*)?(?:"|$)/
const LOOKAHEAD_BYTES = 32
const MAX_FIELD_BYTES = 1024

/** Where the only `model` field with a string starts, or -1. */
function onlyModelField(bytes: Buffer): number {
  let found = -1
  for (let at = bytes.indexOf(MODEL_KEY); at >= 0; at = bytes.indexOf(MODEL_KEY, at + 1)) {
    if (!MAY_NAME_MODEL.test(bytes.toString('latin1', at, at + LOOKAHEAD_BYTES))) continue
    if (found >= 0) return -1
    found = at
  }
  return found
}

function withModelInBytes(bytes: Buffer, given: unknown, model: string): Buffer | undefined {
  const at = onlyModelField(bytes)
  const field = at < 0 ? null : MODEL_FIELD.exec(bytes.toString('utf8', at, at + MAX_FIELD_BYTES))
  if (field?.index !== 0 || !field[0].endsWith(JSON.stringify(given))) return undefined
  if (given === model) return bytes
  const rest = bytes.subarray(at + Buffer.byteLength(field[0]))
  return Buffer.concat([bytes.subarray(0, at), Buffer.from(withModelName(field[0], model)), rest])
}

/**
 * The request with the upstream's name for the model. If the client's bytes have exactly one `model` field, it is
 * replaced in place. That avoids serialising a long history again, and keeps numbers that a double cannot hold.
 */
export function withUpstreamModel(
  { body, bytes, signal }: PassthroughRequest,
  model: string,
): Pick<UpstreamRequest, 'body' | 'bytes' | 'signal'> {
  return { body: { ...body, model }, bytes: bytes && withModelInBytes(bytes, body.model, model), signal }
}

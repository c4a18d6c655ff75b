import type { PassthroughRequest, UpstreamRequest } from './called-format.ts'

const MODEL_FIELD = /"model"\s*:\s*"(?:[^"\\]|\\.)*"/

/** Replaces the first `model` field's value. The pattern cannot match inside a string, where quotes are escaped. */
export function withModelName(json: string, name: string): string {
  const found = MODEL_FIELD.exec(json)
  return found
    ? `${json.slice(0, found.index)}"model":${JSON.stringify(name)}${json.slice(found.index + found[0].length)}`
    : json
}

/**
 * The request with the upstream's name for the model. If the text has exactly one `model` field, it is replaced
 * in place. That avoids serialising a long history again, and keeps numbers that a double cannot hold.
 */
export function withUpstreamModel(
  { body, text }: PassthroughRequest,
  model: string,
): Pick<UpstreamRequest, 'body' | 'text'> {
  const first = text === undefined ? null : MODEL_FIELD.exec(text)
  const spliceable =
    text && first?.[0].endsWith(JSON.stringify(body.model)) && !MODEL_FIELD.test(text.slice(first.index + 1))
  return { body: { ...body, model }, text: spliceable ? withModelName(text, model) : undefined }
}

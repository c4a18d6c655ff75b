import { chatModel, chunkOf, sendChunks } from './chat-model.ts'
import { refuses } from './scripts.ts'
import { sendJson } from './serve.ts'

const UNKNOWN_FIELDS = ['frequency_penalty', 'seed', 'top_k']
const signatureOf = (id) => `Signed+${id}/==`

/** Gemini's compatible endpoint: it signs the first call of each round, and refuses a history without that signature. */
export async function geminiCompatibleModel(script) {
  let serial = 0
  const model = await chatModel(async (seen) => {
    const unknown = UNKNOWN_FIELDS.find((field) => field in seen.body)
    const message = `Invalid JSON payload received. Unknown name "${unknown}": Cannot find field.`
    if (unknown) return refuses(400, [{ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }])()
    const firstCalls = seen.body.messages.flatMap(({ tool_calls }) => tool_calls?.[0] ?? [])
    if (firstCalls.some(({ id, extra_content }) => extra_content?.google.thought_signature !== signatureOf(id)))
      return refuses(400, [{ error: { code: 400, message: 'Function call is missing a thought_signature' } }])()
    const step = await script(seen)
    if (!step.calls) return step
    const tool_calls = step.calls.map(({ name, arguments: input }, place) => {
      const id = `function-call-${++serial}`
      const extra_content = place === 0 ? { google: { thought_signature: signatureOf(id) } } : undefined
      return { id, type: 'function', function: { name, arguments: JSON.stringify(input) }, extra_content }
    })
    // Its deltas have no index, it ends calls with `stop`, and only the total counts its thinking.
    const usage = { prompt_tokens: 100, completion_tokens: 5, total_tokens: 120 }
    const reply = { role: 'assistant', tool_calls }
    return {
      raw: (response) =>
        seen.body.stream
          ? sendChunks(response, [chunkOf(reply), { ...chunkOf({}, 'stop'), usage }])
          : sendJson(response, {
              ...chunkOf({}),
              choices: [{ index: 0, message: reply, finish_reason: 'stop' }],
              usage,
            }),
    }
  })
  return Object.assign(model, {
    settings: { ...model.settings, model: 'gemini/gemini-3-pro', base_url: model.url, api: 'chat-completions' },
  })
}

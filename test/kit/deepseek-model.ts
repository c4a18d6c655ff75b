import { chatModel } from './chat-model.ts'
import { refuses } from './scripts.ts'

/** DeepSeek: it thinks unless `thinking` says not to, and once tools are sent it wants the field on every answer. */
export async function deepseekModel(script) {
  const model = await chatModel((seen) => {
    const { messages, tools, thinking, reasoning_effort: effort } = seen.body
    const lacks = messages.some((each) => each.role === 'assistant' && typeof each.reasoning_content !== 'string')
    const message =
      (effort === 'none' && 'reasoning_effort: unknown variant `none`') ||
      (tools &&
        lacks &&
        thinking?.type !== 'disabled' &&
        'The `reasoning_content` in the thinking mode must be passed back to the API.')
    return message ? refuses(400, { error: { message } })() : script(seen)
  })
  return Object.assign(model, { settings: { ...model.settings, model: 'deepseek/deepseek-v4' } })
}

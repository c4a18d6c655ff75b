export const SEARCH = { type: 'web_search_20250305', name: 'web_search' }
export const FETCH = { type: 'web_fetch_20250910', name: 'web_fetch' }
export const CLOCK = { name: 'clock', input_schema: { type: 'object', properties: {} } }

export const asking = (content, more = {}) => ({
  model: 'm',
  max_tokens: 4000,
  messages: [{ role: 'user', content }],
  tools: [SEARCH],
  ...more,
})
export const question = asking('When is high tide?')

/** The request that follows `reply`, with the user's `next` words or blocks if there are any. */
export const withReply = (request, reply, next = undefined) => ({
  ...request,
  messages: [
    ...request.messages,
    { role: 'assistant', content: reply.content },
    ...(next ? [{ role: 'user', content: next }] : []),
  ],
})

/** The message, through the official SDK's stream reader or as one body. */
export const messageOf = (anthropic, request, stream = false) =>
  stream ? anthropic.messages.stream(request).finalMessage() : anthropic.messages.create(request)

export const typesOf = ({ content }) => content.map(({ type }) => type)
export const textIn = ({ content }) => content.map(({ text }) => text ?? '').join('')
export const citationsIn = ({ content }) => content.flatMap(({ citations }) => citations ?? [])
export const resultsFor = ({ content }, text = '12:00') =>
  content.flatMap(({ type, id }) =>
    type === 'tool_use' ? [{ type: 'tool_result', tool_use_id: id, content: text }] : [],
  )

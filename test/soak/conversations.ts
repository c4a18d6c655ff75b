const PARAMETERS = { type: 'object', properties: { zone: { type: 'string' } } }

/**
 * For each served format: its path, a first request from `{ model, text, stream, search, tool }`, and the request that
 * goes on from an answer (see read-reply.ts), answering its call if it made one.
 */
export const CONVERSATIONS = {
  chat: {
    path: '/v1/chat/completions',
    first: ({ model, text, stream, search, tool }) => ({
      model,
      stream,
      messages: [{ role: 'user', content: text }],
      web_search_options: search ? {} : undefined,
      tools: tool ? [{ type: 'function', function: { name: 'clock', parameters: PARAMETERS } }] : undefined,
    }),
    next: (body, { message, calls: [call] }) => ({
      ...body,
      messages: [
        ...body.messages,
        message,
        call ? { role: 'tool', tool_call_id: call.id, content: 'Noon.' } : { role: 'user', content: 'Again.' },
      ],
    }),
  },
  messages: {
    path: '/v1/messages',
    first({ model, text, stream, search, tool }) {
      const tools = [
        search && { type: 'web_search_20250305', name: 'web_search' },
        tool && { name: 'clock', input_schema: PARAMETERS },
      ].filter(Boolean)
      const messages = [{ role: 'user', content: text }]
      return { model, stream, max_tokens: 4000, messages, tools: tools.length > 0 ? tools : undefined }
    },
    next(body, { message, calls: [call] }) {
      const content = call ? [{ type: 'tool_result', tool_use_id: call.id, content: 'Noon.' }] : 'Again.'
      return { ...body, messages: [...body.messages, message, { role: 'user', content }] }
    },
  },
  responses: {
    path: '/v1/responses',
    first({ model, text, stream, search, tool }) {
      const tools = [
        search && { type: 'web_search' },
        tool && { type: 'function', name: 'clock', parameters: PARAMETERS },
      ].filter(Boolean)
      return { model, stream, input: text, tools: tools.length > 0 ? tools : undefined }
    },
    next: (body, { id, calls: [call] }) => ({
      ...body,
      previous_response_id: id,
      input: call ? [{ type: 'function_call_output', call_id: call.id, output: 'Noon.' }] : 'Again.',
    }),
  },
}

/** The same for Gemini's format, whose path holds the model and says whether to stream. */
export const geminiConversation = ({ model, stream }) => ({
  path: `/v1beta/models/${model}:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`,
  first({ text, search, tool }) {
    const tools = [
      search && { googleSearch: {} },
      tool && { functionDeclarations: [{ name: 'clock', parametersJsonSchema: PARAMETERS }] },
    ].filter(Boolean)
    return { contents: [{ role: 'user', parts: [{ text }] }], tools: tools.length > 0 ? tools : undefined }
  },
  next(body, { message, calls: [call] }) {
    const part = call
      ? { functionResponse: { id: call.id, name: 'clock', response: { output: 'Noon.' } } }
      : { text: 'Again.' }
    return { ...body, contents: [...body.contents, message, { role: 'user', parts: [part] }] }
  },
})

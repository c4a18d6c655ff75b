import { sendJson, serve } from './serve.ts'

const DEFAULT_CONTEXT = 4096

/**
 * Ollama, with a model that follows a script (see scripts.ts). It drops the oldest messages of a prompt that does not
 * fit, unless `truncate` is false and its version knows that field. `loads` lists the sizes that it loaded the model with.
 */
export const ollamaModel =
  ({ trained = 40_960, loaded, version = '0.24.0', capabilities = ['tools', 'thinking'], charsPerToken = 4 } = {}) =>
  async (script) => {
    const seen = []
    const loads = []
    let current = loaded
    const tokensOf = (...values) => Math.ceil(JSON.stringify(values).length / charsPerToken)

    async function chat(body, response, request) {
      const refuse = (error) => sendJson(response, { error }, 400)
      const calls = body.messages.flatMap(({ tool_calls }) => tool_calls ?? [])
      if (body.messages.some(({ content }) => typeof content !== 'string')) return refuse('content must be a string')
      if (calls.some((call) => typeof call.function.arguments !== 'object'))
        return refuse('arguments must be an object')
      if (body.think && !capabilities.includes('thinking')) return refuse(`"${body.model}" does not support thinking`)
      if (body.tools && !capabilities.includes('tools')) return refuse(`${body.model} does not support tools`)
      const size = Math.min(trained, body.options?.num_ctx ?? DEFAULT_CONTEXT)
      if (size !== current) loads.push(size)
      current = size
      const messages = [...body.messages]
      if (tokensOf(messages, body.tools) > size && body.truncate === false && version > '0.13')
        return refuse('the input length exceeds the context length')
      while (tokensOf(messages, body.tools) > size && messages.length > 1) messages.shift()
      seen.push({
        body,
        headers: request.headers,
        tools: (body.tools ?? []).map((tool) => tool.function.name),
        choice: 'auto',
        results: messages.filter(({ role }) => role === 'tool').map(({ content }) => content),
        text: messages
          .map(({ content }) => content)
          .join('\n')
          .slice(-size * charsPerToken),
      })
      const step = await script(seen.at(-1))
      if (step.raw) return step.raw(response, request)
      const pieces = [step.text ?? []].flat()
      const tool_calls = step.calls?.map((call, index) => ({ function: { index, ...call } }))
      const [prompt_eval_count, eval_count] = step.usage ?? [100, 20]
      const end = { done: true, done_reason: step.stop ?? 'stop', prompt_eval_count, eval_count }
      const line = (message, rest) => ({
        message: { role: 'assistant', content: '', ...message },
        done: false,
        ...rest,
      })
      if (body.stream === false)
        return sendJson(response, line({ content: pieces.join(''), thinking: step.reasoning, tool_calls }, end))
      const lines = [{ thinking: step.reasoning }, ...pieces.map((content) => ({ content })), { tool_calls }]
      response.writeHead(200, { 'content-type': 'application/x-ndjson' })
      response.end(
        [...lines.map((each) => line(each)), line({}, end)].map((each) => `${JSON.stringify(each)}\n`).join(''),
      )
    }

    const server = await serve((request, response) => {
      if (request.path === '/api/chat') return chat(request.json, response, request)
      const reply = {
        '/api/version': { version },
        '/api/ps': { models: current ? [{ name: 'qwen3:latest', context_length: current }] : [] },
        '/api/show': { capabilities, model_info: { 'general.architecture': 'qwen3', 'qwen3.context_length': trained } },
      }[request.path]
      return reply ? sendJson(response, reply) : response.writeHead(404).end('404 page not found')
    })
    return Object.assign(server, { seen, loads, settings: { model: 'ollama/qwen3', base_url: server.url } })
  }

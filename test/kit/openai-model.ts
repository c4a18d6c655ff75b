import { chatModel } from './chat-model.ts'
import { responsesModel } from './responses-model.ts'
import { sendJson, serve } from './serve.ts'

/** GPT-5.4 refuses tools beside an effort, GPT-5.6 unless the effort is `none`, and GPT-6 Astra always. */
function refusesTools(name, { tools, reasoning_effort: effort }) {
  if (!tools || !/^gpt-(5\.[4-6]|6)/.test(name)) return false
  return name.includes('astra') || (effort !== 'none' && (effort !== undefined || !/^gpt-5\.[45]/.test(name)))
}

/** OpenAI or Azure, with both formats. `name` is the model behind the deployment, and `paths()` lists what was asked. */
export const openAiModel =
  (name, { hasResponses = true } = {}) =>
  async (script) => {
    const [chat, responses] = await Promise.all([chatModel(script), responsesModel(script)])
    const server = await serve(async ({ path, json, text }, response) => {
      const isChat = path.endsWith('/chat/completions')
      const message = `Function tools with reasoning_effort are not supported for ${name} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`
      if (isChat && refusesTools(name, json))
        return sendJson(response, { error: { message, param: 'reasoning_effort' } }, 400)
      const headers = { 'content-type': 'application/json' }
      const reply = await fetch((isChat || !hasResponses ? chat : responses).url + path, {
        method: 'POST',
        headers,
        body: text,
      })
      response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') }).end(await reply.text())
    })
    return Object.assign(server, {
      paths: () => server.requests.map(({ path }) => path.split('/').at(-1)),
      settings: { model: `openai/${name}`, base_url: `${server.url}/v1`, api_key: 'upstream-key' },
    })
  }

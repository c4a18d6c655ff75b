import { afterAll, beforeAll, expect, test } from 'vitest'
import { runGateway } from '../kit/gateway.ts'
import { startSearx } from '../kit/searx.ts'
import { article, site } from '../kit/web.ts'
import { startLlama } from './llama.ts'
import { installSearx, realModel } from './programs.ts'

const QUESTION = 'Who is the keeper of the Varnholm lighthouse?'
const PAGES = {
  '/lighthouse': article(
    'Varnholm lighthouse',
    'The Varnholm lighthouse stands on the northern cliff and was built in 1887 from local granite.',
    'Its lamp can be seen from 21 nautical miles away on a clear night.',
    'The keeper of the Varnholm lighthouse is Ondine Marsh, who took the post in 2024.',
    'Visitors may climb the tower on Sundays between May and September.',
  ),
  '/ferry': article('Varnholm ferry', 'The ferry to Varnholm leaves the mainland twice a day and takes fifty minutes.'),
}

let model
let llama
beforeAll(async () => {
  installSearx()
  model = realModel()
  if (model) llama = await startLlama(model)
})
afterAll(() => llama?.stop())

/** A real searx over a loopback site. No snippet holds the answer, so the page must be read. */
async function realConfig(provider, context) {
  if (!model) context.skip('no model could be downloaded')
  const web = await site(PAGES)
  const searx = await startSearx(() => [
    { url: `${web.url}/lighthouse`, title: 'Varnholm lighthouse', text: 'History and opening hours.' },
    { url: `${web.url}/ferry`, title: 'Varnholm ferry', text: 'Timetable.' },
  ])
  const config = {
    models: { real: { model: `${provider}/${model.name}`, base_url: `${llama.url}/v1` } },
    engines: [{ type: 'searxng', base_url: searx.url }],
    fetch: { allow_hosts: [web.host] },
  }
  return { config, web, searx }
}

test.for([
  ['llamacpp', true],
  ['openai', false],
])(
  'a real model behind %s/ answers from a real search, with its source (stream %s)',
  async ([provider, stream], context) => {
    const { config, web, searx } = await realConfig(provider, context)
    const { openai } = await runGateway(config)
    const request = {
      model: 'real',
      messages: [{ role: 'user', content: QUESTION }],
      tools: [{ type: 'function', function: { name: 'litellm_web_search' } }],
      tool_choice: { type: 'function', function: { name: 'litellm_web_search' } },
      max_tokens: 300,
    }
    const { completions } = openai.chat
    const { message } = (
      await (stream ? completions.stream(request).finalChatCompletion() : completions.create(request))
    ).choices[0]
    console.log(`${model.name} searched for ${JSON.stringify(searx.queries)} and answered:\n${message.content}`)
    expect(message.content).toContain('Ondine Marsh')
    expect(message.annotations.map((each) => each.url_citation.url)).toContain(`${web.url}/lighthouse`)
  },
)

// The search runs in this program. The model's server is called directly, and no gateway is needed.
import { createDoornote } from 'doornote'
import { chatTools } from 'doornote/openai'
import OpenAI from 'openai'

const doornote = await createDoornote({ engines: [{ type: 'searxng', base_url: process.env.SEARXNG_URL }] })
const openai = new OpenAI({
  baseURL: process.env.VLLM_BASE_URL ?? 'http://localhost:8000/v1',
  apiKey: process.env.VLLM_API_KEY ?? 'none',
})

const runner = openai.chat.completions.runTools({
  model: 'Qwen/Qwen3-8B',
  messages: [{ role: 'user', content: 'When is high tide in Incheon today?' }],
  tools: chatTools(doornote).runnable,
})
console.log(await runner.finalContent())
await doornote.close()

// Nova searches by itself, and Anthropic's SDK gets the citations in its own shape.
// Start the gateway with the doornote.yaml in this folder, and with AWS credentials.
import Anthropic from '@anthropic-ai/sdk'

const anthropic = new Anthropic({
  baseURL: process.env.GATEWAY_URL ?? 'http://127.0.0.1:4000',
  apiKey: process.env.GATEWAY_KEY ?? 'none',
})

const { content } = await anthropic.messages.create({
  model: 'nova',
  max_tokens: 1024,
  messages: [{ role: 'user', content: 'When is high tide in Incheon today?' }],
  tools: [{ type: 'web_search_20250305', name: 'web_search' }],
})
const texts = content.filter((block) => block.type === 'text')
console.log(texts.map((block) => block.text).join(''))
for (const { url } of texts.flatMap((block) => block.citations ?? [])) console.log(url)

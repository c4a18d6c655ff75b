import Anthropic from '@anthropic-ai/sdk'
import { createDoornote } from 'doornote'
import { messagesTools } from 'doornote/anthropic'

const anthropic = new Anthropic()
const web = messagesTools(await createDoornote())
const messages = [{ role: 'user', content: 'When is high tide in Busan today?' }]
const request = { model: 'claude-sonnet-4-6', max_tokens: 1024, messages, tools: web.definitions }
while (messages.at(-1).role === 'user') {
  const reply = await anthropic.messages.create(request)
  messages.push({ role: 'assistant', content: reply.content }, ...(await web.run(reply)))
}
console.log(messages.at(-1).content.at(-1).text)

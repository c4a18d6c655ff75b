import Anthropic from '@anthropic-ai/sdk'
import { createDoornote } from 'doornote'
import { messagesTools } from 'doornote/anthropic'

const reply = await new Anthropic().beta.messages.toolRunner({
  model: 'claude-sonnet-4-6',
  max_tokens: 1024,
  thread: false, // Sends the whole history each turn, which any Messages server takes.
  messages: [{ role: 'user', content: 'When is high tide in Busan today?' }],
  tools: messagesTools(await createDoornote()).runnable,
})
console.log(reply.content.at(-1).text)

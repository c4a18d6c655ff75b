import { openai } from '@ai-sdk/openai'
import { generateText } from 'ai'
import { createDoornote } from 'doornote'
import { aiSdkTools } from 'doornote/ai-sdk'

const web = aiSdkTools(await createDoornote())
const messages = [{ role: 'user', content: 'When is high tide in Busan today?' }]
while (messages.at(-1).role !== 'assistant') {
  const result = await generateText({ model: openai.chat('gpt-5'), messages, tools: web.definitions })
  messages.push(...result.response.messages, ...(await web.run(result)))
}
console.log(messages.at(-1).content.at(-1).text)

import { createDoornote } from 'doornote'
import { chatTools } from 'doornote/openai'
import OpenAI from 'openai'

const openai = new OpenAI()
const web = chatTools(await createDoornote())
const messages = [{ role: 'user', content: 'When is high tide in Busan today?' }]
while (messages.at(-1).role !== 'assistant') {
  const { choices } = await openai.chat.completions.create({ model: 'gpt-5', messages, tools: web.definitions })
  messages.push(choices[0].message, ...(await web.run(choices[0].message)))
}
console.log(messages.at(-1).content)

import { createDoornote } from 'doornote'
import { responsesTools } from 'doornote/openai'
import OpenAI from 'openai'

const openai = new OpenAI()
const web = responsesTools(await createDoornote())
const input = [{ role: 'user', content: 'When is high tide in Busan today?' }]
let response
do {
  response = await openai.responses.create({ model: 'gpt-5', input, tools: web.definitions })
  input.push(...response.output, ...(await web.run(response)))
} while (input.at(-1).type === 'function_call_output')
console.log(response.output_text)

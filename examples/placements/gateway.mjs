// The gateway runs the search, for a model that has none. Start it with the doornote.yaml in this folder.
import OpenAI from 'openai'

const openai = new OpenAI({
  baseURL: `${process.env.GATEWAY_URL ?? 'http://127.0.0.1:4000'}/v1`,
  apiKey: process.env.GATEWAY_KEY ?? 'none',
})

const { choices } = await openai.chat.completions.create({
  model: 'local',
  messages: [{ role: 'user', content: 'When is high tide in Incheon today?' }],
  web_search_options: {},
})
const { content, annotations } = choices[0].message
console.log(content)
for (const { url_citation: cited } of annotations) console.log(`${cited.url}: ${cited.content}`)

import { createDoornote } from 'doornote'
import { chatTools } from 'doornote/openai'
import OpenAI from 'openai'

const web = chatTools(await createDoornote())
const messages = [{ role: 'user', content: 'When is high tide in Busan today?' }]
const runner = new OpenAI().chat.completions.runTools({ model: 'gpt-5', messages, tools: web.runnable })
console.log(await runner.finalContent())

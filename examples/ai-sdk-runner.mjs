import { openai } from '@ai-sdk/openai'
import { generateText, stepCountIs } from 'ai'
import { createDoornote } from 'doornote'
import { aiSdkTools } from 'doornote/ai-sdk'

const { text } = await generateText({
  model: openai.chat('gpt-5'),
  prompt: 'When is high tide in Busan today?',
  tools: aiSdkTools(await createDoornote()).runnable,
  stopWhen: stepCountIs(10),
})
console.log(text)

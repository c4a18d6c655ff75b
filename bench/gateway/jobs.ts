import { chatJob, type Job } from './load.ts'
import { asciiOf, bodyOf, FRONTS } from './requests.ts'

export interface Row {
  name: string
  job: Job
  /** In times the pipe's CPU. For a search, that is the pipe's plain chat. */
  target: number
  searches?: boolean
  /** The model takes its time, so the latency says nothing about the gateway. */
  isPaced?: boolean
}

const parameters = { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] }
const tools = [{ type: 'function', function: { name: 'litellm_web_search', parameters } }]
const agent = FRONTS['Chat Completions'].write({ model: 'm', steps: 35, tools: 24 })
const agentJob = (request: object): Job => ({ path: '/v1/chat/completions', body: bodyOf(request), expects: 'word19' })
const searchOnResponses: Job = {
  path: '/v1/responses',
  body: bodyOf({
    model: 'r',
    store: false,
    input: 'When is high tide at berth @@?',
    tools: [{ type: 'web_search_preview' }],
  }),
  expects: 'word19',
}

export const ROWS: Row[] = [
  { name: 'Plain chat', job: chatJob({ model: 'm' }, 'word19'), target: 1.6 },
  { name: '200 tokens in a burst', job: chatJob({ model: 'm-n200', stream: true }, 'word199'), target: 2 },
  {
    name: '200 tokens, 10 ms apart',
    job: chatJob({ model: 'm-n200-d10', stream: true }, 'word199'),
    target: 1.1,
    isPaced: true,
  },
  { name: '200 KB request, ASCII', job: agentJob(asciiOf(agent)), target: 2.5 },
  { name: '200 KB request, with Korean', job: agentJob(agent), target: 2.5 },
  { name: 'Search on snippets, Chat', job: chatJob({ model: 'm', tools }, 'word19'), target: 7, searches: true },
  { name: 'Search on snippets, Responses', job: searchOnResponses, target: 7, searches: true },
]

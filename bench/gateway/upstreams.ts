// Stands in for models of every format, an engine, and the pages that it finds. Usage: upstreams.ts PORT
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { sendGeminiChunks } from '../../test/kit/gemini-model.ts'
import { KOREAN_CLAIMS, KOREAN_QUESTION, realPages, sentence } from './material.ts'
import { SITE_FILES } from './site-files.ts'
import { chatStream, STREAMS } from './streams.ts'

const PAGES = realPages(90)
const made = new Map<string, string | Buffer>()
let serial = 0

function once(key: string, make: () => string | Buffer) {
  if (!made.has(key)) made.set(key, make())
  return made.get(key)
}

const send = (response: ServerResponse, type: string, body: unknown) =>
  response.writeHead(200, { 'content-type': type }).end(body)

/** Three pages under addresses never seen before, so that no cache holds them. */
function results(query: string, origin: string) {
  const first = Math.max(
    0,
    PAGES.findIndex(({ title }) => query.startsWith(title)),
  )
  return [0, 1, 2].map((step) => {
    const index = (first + step) % PAGES.length
    const path = query.startsWith(KOREAN_QUESTION) ? 'english/100' : `real/${index}`
    return { url: `${origin}/${path}/${serial++}`, title: PAGES[index]?.title, content: sentence(index) }
  })
}

/** Says again some of what was read, and cites it. The model's name ends in the number of sentences. */
function answerOf(model: string, results = '') {
  const read = model.startsWith('korean') ? KOREAN_CLAIMS : (results.match(/^.{60,200}/gm) ?? [])
  const claims = Array.from({ length: Number(/\d+$/.exec(model) ?? 5) }, (_, n) => read[n % read.length] ?? sentence(n))
  return `${claims.join(' [1]. ')} [1]. Finished.`.split(/(?<= )/)
}

/** As `chat`, in Gemini's format. It always streams. */
function gemini(model: string, text: string, response: ServerResponse) {
  const { contents, tools = [] } = JSON.parse(text)
  const [{ text: query, functionResponse }] = contents.at(-1).parts
  const call = { name: 'web_search', args: { query } }
  const words = () => answerOf(model, functionResponse?.response.output).map((word) => ({ text: word }))
  const parts = tools.length > 0 && !functionResponse ? [{ functionCall: call }] : words()
  const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: parts.length }
  const chunkOf = (part: object, at: number) => ({
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason: parts[at + 1] ? undefined : 'STOP' }],
    usageMetadata,
  })
  sendGeminiChunks(response, parts.map(chunkOf))
}

/** Searches for the user's last words if it can, and then answers. */
async function chat(text: string, response: ServerResponse) {
  const { model, messages, tools = [], stream } = JSON.parse(text)
  const last = messages.at(-1)
  const name = tools.map((tool) => tool.function.name).find((name: string) => name.endsWith('web_search'))
  const query = typeof last.content === 'string' ? last.content.slice(0, 200) : 'tides'
  const call = { index: 0, id: 'call_1', type: 'function', function: { name, arguments: JSON.stringify({ query }) } }
  const calls = name && last.role === 'user' ? [call] : undefined
  const words = calls ? [] : answerOf(model, last.role === 'tool' ? last.content : '')
  if (!stream) {
    const message = { role: 'assistant', content: words.join(''), tool_calls: calls }
    const choices = [{ index: 0, message, finish_reason: calls ? 'tool_calls' : 'stop' }]
    const usage = { prompt_tokens: 100, completion_tokens: 20 }
    return send(response, 'application/json', JSON.stringify({ id: 'chatcmpl-1', model, choices, usage }))
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  if (model === 'timed' && !calls) {
    // The system's steady clock is the same in every process, so the client can tell how long this word took.
    await sleep(20)
    response.write(chatStream([`sent${process.hrtime.bigint()} `])[1])
    await sleep(20)
  }
  for (const frame of chatStream(words, calls)) response.write(frame)
  response.end()
}

async function route(request: IncomingMessage, response: ServerResponse) {
  const { pathname, searchParams, origin } = new URL(request.url ?? '', `http://${request.headers.host}`)
  const [, kind = '', detail = ''] = pathname.split('/')
  const body = await buffer(request)
  if (kind === 'stream') {
    response.writeHead(200, { 'content-type': STREAMS[detail].type })
    for (const frame of STREAMS[detail].frames) response.write(frame)
    response.end()
  } else if (kind === 'v1') await chat(body.toString(), response)
  else if (kind === 'v1beta') gemini(/(\w+):/.exec(pathname)?.[1] ?? '', body.toString(), response)
  else if (kind === 'search') {
    send(response, 'application/json', JSON.stringify({ results: results(searchParams.get('q') ?? '', origin) }))
  } else if (kind === 'real') send(response, 'text/html; charset=utf-8', PAGES[Number(detail)]?.html)
  else if (SITE_FILES[kind]) {
    const [type, make] = SITE_FILES[kind]
    send(
      response,
      type,
      once(`${kind} ${detail}`, () => make(Number(detail))),
    )
  } else response.writeHead(404).end()
}

const server = createServer((request, response) => route(request, response).catch(() => response.destroy()))
server.keepAliveTimeout = 120_000
server.listen(Number(process.argv[2]), '127.0.0.1', 4096)

import { chatModel } from '../kit/chat-model.ts'
import { BEARER_KEY, converseModel } from '../kit/converse-model.ts'
import { messagesModel } from '../kit/messages-model.ts'
import { responsesModel } from '../kit/responses-model.ts'
import { searchTool } from '../kit/scripts.ts'
import { sendJson, serve } from '../kit/serve.ts'
import { article } from '../kit/web.ts'
import { injectFault } from './inject-faults.ts'
import { englishFact, isKorean, koreanAnswer, koreanQuery } from './korean.ts'
import { answerTo, keyIn, marksIn, receiptOf, receiptsIn } from './marks.ts'
import { seededRandom } from './random.ts'
import { fileAt, sentenceOf } from './served-files.ts'

export const UPSTREAMS = {
  chat: chatModel,
  messages: messagesModel,
  responses: responsesModel,
  converse: converseModel,
}
export const ENGINE_PRICES = { searxng: 0.001, serper: 0.003 }

const FAULT_SHARE = 0.08
const TIMEOUT_SECONDS = 1.5
const FILLER = 'The harbour office keeps a table of the tides for each day of the year, and posts it by the gate.'

/**
 * The mock models, engines and sites of a soak test. `served` maps the receipt of each search and requested page to `{
 * kind, mark, key, delivered }`. It is delivered once a model or a client has seen the receipt.
 */
export async function startMockServices(seed, count) {
  const served = new Map()
  const tries = new Map()
  const servers = []
  let serial = 0

  function markDelivered(text) {
    for (const receipt of receiptsIn(text)) if (served.has(receipt)) served.get(receipt).delivered = true
  }

  function recordServed(kind, mark) {
    const receipt = receiptOf(++serial)
    served.set(receipt, { kind, mark, key: keyIn(mark), delivered: false })
    return receipt
  }

  function withFaults(server, role) {
    servers.push(server)
    server.tamper = (request, response) => {
      // A file's damage is in its URL, so that its session knows of it.
      if (request.path === '/robots.txt' || request.path.startsWith('/file')) return
      const asked = `${role} ${marksIn(request.url + request.text)}`
      tries.set(asked, (tries.get(asked) ?? 0) + 1)
      request.fault = injectFault(response, seededRandom(seed, asked, tries.get(asked)), FAULT_SHARE)
      if (request.fault) count(`${role} ${request.fault}`)
    }
    return server
  }

  /** Answers with every mark that it was sent, so a prompt that holds another's text shows in the reply. */
  function script(seen) {
    const sent = JSON.stringify(seen.body)
    markDelivered(sent)
    const marks = marksIn(sent)
    const calls = []
    if (seen.results.length === 0 && seen.choice !== 'none') {
      const queries = [
        isKorean(sent) ? koreanQuery(marks) : `tides ${marks}`,
        sent.includes('common') && `harbour ${seededRandom(marks).below(5)}`,
      ]
      if (seen.tools.includes(searchTool(seen)))
        calls.push(...queries.filter(Boolean).map((query) => ({ name: searchTool(seen), arguments: { query } })))
      if (seen.tools.includes('clock')) calls.push({ name: 'clock', arguments: { zone: marks.join() } })
    }
    if (calls.length > 0) return { calls }
    // A page that a fault cut short may lack the fact.
    const [firstSource] = seen.results.join().split('\n[2] ')
    if (isKorean(sent))
      return { text: firstSource.includes(englishFact(marks[0])) ? koreanAnswer(marks[0]) : '모릅니다.' }
    return { text: [...answerTo(marks, sent.includes('at length')), seen.results.length > 0 ? ' [1].' : '.'] }
  }

  function page({ path, query, fault }, response) {
    if (path === '/robots.txt') return response.writeHead(404).end()
    const [mark] = marksIn(path)
    if (path.startsWith('/file')) {
      const { type, body } = fileAt(path, sentenceOf(mark, recordServed('fetches', mark)), query.keep)
      return response.writeHead(200, { 'content-type': type }).end(body)
    }
    // A page that is cut cleanly, or has junk in it, is still a page.
    const receipt =
      path.startsWith('/asked') && !/stalls|resets|refuses|limits/.test(fault) ? recordServed('fetches', mark) : ''
    const html = article(
      'Tides',
      `Tides for ${mark ?? 'all'} are high ${receipt} at the harbour.`,
      FILLER,
      query.flood ? englishFact(mark) : FILLER,
    )
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html)
  }
  const sites = await Promise.all([1, 2, 3].map(async () => withFaults(await serve(page), 'site')))

  function engine({ query, json, fault }, response) {
    const [mark] = marksIn(query.q ?? json.q)
    const isFlood = isKorean(query.q ?? json.q)
    const tide = `High tide for ${mark ?? 'all'} is at six ${fault ? '' : recordServed('searches', mark)}.`
    const snippet = isFlood ? `${tide} ${englishFact(mark)}` : tide
    const rows = sites.map(({ url: site }, at) => {
      const url = `${site}/result/${mark ?? 'all'}${isFlood ? '?flood=1' : ''}`
      return { title: `Tides ${at}`, url, link: url, snippet, content: snippet }
    })
    sendJson(response, json ? { organic: rows } : { results: rows })
  }
  const engines = []
  for (const [type, price] of Object.entries(ENGINE_PRICES)) {
    const { url } = withFaults(await serve(engine), 'engine')
    engines.push({ type, price, base_url: url, api_key: 'engine-key', timeout: TIMEOUT_SECONDS })
  }

  const models = {}
  for (const [name, start] of Object.entries(UPSTREAMS)) {
    const { settings } = withFaults(await start(script), 'model')
    models[name] = { ...settings, timeout: TIMEOUT_SECONDS, retries: 1, context_window: 32_000 }
  }
  Object.assign(models.converse, { api_key: BEARER_KEY, aws: { region: 'us-east-1' } })

  return {
    served,
    markDelivered,
    sites: sites.map(({ url }) => url),
    config: {
      models,
      engines,
      search: { read_pages: 1 },
      fetch: { allow_hosts: sites.map(({ port }) => `127.0.0.1:${port}`), timeout: 2 * TIMEOUT_SECONDS },
    },
    /** The kit keeps every request for a test to look at, which a long run cannot afford. */
    forgetRequests() {
      for (const server of servers) for (const list of [server.requests, server.seen]) list?.splice(0)
    },
  }
}

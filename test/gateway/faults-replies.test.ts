import { expect, test } from 'vitest'
import { BEARER_KEY, frameOf, NOVA, novaCitation, novaSearch } from '../kit/converse-model.ts'
import { KEY, startGateway } from '../kit/gateway.ts'
import { searchTool } from '../kit/scripts.ts'
import { TIDES } from '../kit/web.ts'
import { createClient } from '../soak/client.ts'
import { CONVERSATIONS } from '../soak/conversations.ts'
import { bufferReply } from '../soak/inject-faults.ts'
import { UPSTREAMS } from '../soak/mock-services.ts'
import { FUZZ, fuzz, mutate } from '../soak/mutate.ts'
import { READERS } from '../soak/read-reply.ts'

/** Thinks, speaks and calls. Where the provider is to search, it does that too. */
function script(seen) {
  const offered = [searchTool(seen), 'clock'].filter((name) => seen.tools.includes(name) && seen.results.length === 0)
  const searchesItself = /"web_search(_\d+)?","|"type":"web_search|nova_grounding/.test(JSON.stringify(seen.body))
  return {
    reasoning: 'Hm.',
    text: ['High tide ', 'is at 06:42 [1]. ', '([tides.test](https://tides.test/harbour))'],
    calls: offered.map((name) => ({ name, arguments: { query: 'tides' } })),
    usage: [100, 20, 10],
    ...(searchesItself && {
      hosted: { query: 'tides', results: TIDES },
      blocks: [...novaSearch('tides'), { text: 'Six.' }, novaCitation(TIDES[0].url)],
    }),
  }
}

/** A frame of any of the four formats, or a whole body, with its JSON changed. */
function mutateFrame(frame, random) {
  const isBinary = frame[0] === 0
  const text = isBinary ? frame.toString('utf8', 12 + frame.readUInt32BE(4), frame.length - 4) : frame.toString()
  const [json] = /\{.*\}/.exec(text) ?? []
  if (!json) return { frame, change: 'none' }
  const mutant = mutate(JSON.parse(json), random)
  const change = `${json.slice(0, 50)} ${mutant.change}`
  if (!isBinary) return { frame: Buffer.from(text.replace(json, () => mutant.text)), change }
  const [, name] = /:event-type...([a-zA-Z]+)/s.exec(frame.toString('latin1'))
  return { frame: frameOf({ [name]: Buffer.from(mutant.text) }), change }
}

function mutateReply(frames, random) {
  const [at, to] = [random.below(frames.length), random.below(frames.length)]
  if (frames.length > 1 && random.chance(0.2)) {
    const [moved] = random.chance(0.5) ? frames.splice(at, 1) : [frames[at]]
    if (random.chance(0.7)) frames.splice(to, 0, moved)
    return `frame ${at} moved, doubled or dropped (${to})`
  }
  const { frame, change } = mutateFrame(frames[at], random)
  frames[at] = frame
  return change
}

const HOSTED = { converse: { model: `bedrock/${NOVA}` }, chat: { model: 'openrouter/any' } }

test.each(Object.keys(UPSTREAMS))(
  'whatever JSON a %s upstream sends, the client gets a well-formed answer or error',
  { timeout: 60_000 * FUZZ.times },
  async (format) => {
    const upstream = await UPSTREAMS[format](script)
    const settings = { ...upstream.settings, retries: 0, ...(format === 'converse' && { api_key: BEARER_KEY }) }
    const hosted = { ...settings, web_search: 'provider', ...HOSTED[format] }
    const { url, logs, engine } = await startGateway({ config: { store: 'memory', models: { own: settings, hosted } } })
    const { send } = createClient(url)
    let answers = 0
    const found = await fuzz(format, 120, async (random) => {
      const inbound = random.pick(Object.keys(CONVERSATIONS))
      const asked = {
        model: random.pick(['own', 'own', 'hosted']),
        stream: random.chance(0.7),
        search: random.chance(0.6),
      }
      let change
      upstream.tamper = (_, response) =>
        bufferReply(response, ({ head, frames }) => {
          change ??= mutateReply(frames, random)
          head().end(Buffer.concat(frames))
        })
      const { path, first } = CONVERSATIONS[inbound]
      const reply = await send(path, KEY, first({ ...asked, text: 'Tides?', tool: random.chance(0.5) }))
      for (const list of [upstream.requests, upstream.seen, engine.requests]) list.splice(0)
      const example = `${inbound} ${JSON.stringify(asked)} ${change}`
      const crash = logs.splice(0).find(({ stack }) => stack)
      if (crash) return [crash.stack.slice(0, 3).join(' '), example]
      if (reply.lost) return [reply.lost, example]
      if (reply.text.includes('request is nested')) return ['blames the client', example]
      // What passes through is the upstream's own, down to its faults.
      if (inbound === format && (!asked.search || asked.model === 'hosted')) return undefined
      try {
        if (!READERS[inbound](reply).error) answers++
      } catch (error) {
        return [`${inbound}: ${error.message.split('\n')[0]}`, example]
      }
      return undefined
    })
    expect(found).toEqual({})
    expect(answers).toBeGreaterThan(30)
  },
)

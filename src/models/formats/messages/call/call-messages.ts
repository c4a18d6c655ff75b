import type { ModelRequest } from '../../../../core/request.ts'
import type { HttpReply } from '../../../../runtime/http-client.ts'
import type { CalledFormat, Upstream } from '../../called-format.ts'
import { renamed } from '../../model-name.ts'
import { isEventStream, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { API_VERSION, FORMAT } from '../wire.ts'
import { type Dialect, dialectAfter, dialectOf, limitIn } from './dialect.ts'
import { passReply } from './pass-reply.ts'
import { ReplyReader } from './reply-reader.ts'
import { writeRequest } from './write-request.ts'

const PATH = '/messages'

/** Posts a round, and again in another dialect for as long as the refusal names one. */
async function post(request: ModelRequest, upstream: Upstream, signal: AbortSignal): Promise<HttpReply> {
  const headers = { ...request.headers?.[FORMAT], 'anthropic-version': API_VERSION }
  for (let dialect: Dialect | undefined = dialectOf(upstream.model); ; ) {
    try {
      return await upstream.post({ path: PATH, body: writeRequest(request, upstream, dialect), headers, signal })
    } catch (error) {
      dialect = dialectAfter(error, dialect)
      if (!dialect) throw error
    }
  }
}

export const callMessages: CalledFormat = {
  async call(request, upstream, sink, signal) {
    const reply = await post(request, upstream, signal)
    const reader = new ReplyReader(request, sink, upstream.issuer)
    if (isEventStream(reply)) {
      const onEvent = (data: string) => reader.read(parseEvent(data))
      await readEvents(reply, { onEvent, drained: () => sink.drained() }, signal)
    } else reader.read(await readJson(reply, signal))
    return reader.end()
  },

  async pass(passthrough, upstream) {
    const { headers, signal } = passthrough
    const outgoing = { path: PATH, ...renamed(passthrough, upstream.model), headers, signal }
    // Claude Code asks for what the model of that name allows, and another may stand behind the name.
    const reply = await upstream.post(outgoing).catch((error) => {
      const max_tokens = limitIn(error)
      if (!max_tokens || passthrough.modelName === upstream.model) throw error
      return upstream.post({ ...outgoing, body: { ...outgoing.body, max_tokens }, text: undefined })
    })
    return passReply(reply, passthrough)
  },
}
